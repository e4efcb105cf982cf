#include "hlo/unpack.h"

#include "base/interrupt.h"
#include "xspace/wire.h"

enum {
  MAX_DEPTH = 100,
  MAX_FIELDS = 128,  // Of any one message in hlo.proto.
  MAX_RANK = 64,
  // Real modules grow about tenfold; one made of empty instructions would grow 400-fold.
  MAX_GROWTH = 64,
  FREE_GROWTH_BYTES = 1 << 20,
};

typedef struct Survey {
  const uint8_t *start;
  size_t messages;
  uint64_t memory_left;
  Error *err;
} Survey;

static bool reject(const Survey *survey, const Wire *wire, const char *cause) {
  return fail(survey->err, ERROR_CORRUPT, "byte %zu: %s", (size_t)(wire->pos - survey->start),
              cause);
}

// A shape is looked at once for each of its users, so its rank must be a small constant.
static bool is_rank_sane(Text shape) {
  size_t rank = 0;
  Wire wire = wire_over(shape);
  for (WireField field; wire_next(&wire, &field);) {
    rank += field.tag == WIRE_TAG(3, WIRE_VARINT);
    if (field.tag != WIRE_TAG(3, WIRE_BYTES)) continue;
    for (size_t i = 0; i < field.bytes.size; i++) rank += (uint8_t)field.bytes.data[i] < 0x80;
  }
  return rank <= MAX_RANK;
}

static bool admit(Survey *survey, const ProtobufCMessageDescriptor *type, Text bytes, int depth) {
  const Wire wire = wire_over(bytes);
  if (depth > MAX_DEPTH) return reject(survey, &wire, "messages are nested too deeply");
  if (survey->memory_left < type->sizeof_message) {
    return reject(survey, &wire, "too many empty messages");
  }
  if (type == &hlo__shape__descriptor && bytes.size > MAX_RANK && !is_rank_sane(bytes)) {
    return reject(survey, &wire, "a shape has too many dimensions");
  }
  survey->memory_left -= type->sizeof_message;
  return ++survey->messages % 4096 != 0 || interrupt_check(survey->err);
}

// Looks for what protobuf-c does not guard against: it recurses without limit, and takes quadratic
// time to merge a message that is given many times.
static bool survey_message(Survey *survey, const ProtobufCMessageDescriptor *type, Text bytes,
                           int depth) {
  if (!admit(survey, type, bytes, depth)) return false;
  uint64_t seen[MAX_FIELDS / 64] = {0};
  Wire wire = wire_over(bytes);
  for (WireField field; wire_next(&wire, &field);) {
    if (!field.bytes.data) continue;
    const ProtobufCFieldDescriptor *known =
        protobuf_c_message_descriptor_get_field(type, field.tag >> 3);
    if (!known || known->type != PROTOBUF_C_TYPE_MESSAGE) continue;
    const size_t index = (size_t)(known - type->fields);
    const uint64_t bit = UINT64_C(1) << index % 64;
    if (known->label != PROTOBUF_C_LABEL_REPEATED && (seen[index / 64] & bit)) {
      return reject(survey, &wire, "a message is given twice");
    }
    seen[index / 64] |= bit;
    if (!survey_message(survey, known->descriptor, field.bytes, depth + 1)) return false;
  }
  return wire_at_end(&wire) || reject(survey, &wire, "a field is malformed or cut off");
}

typedef struct Supply {
  Arena *arena;
  bool ran_out;
} Supply;

static void *supply_alloc(void *context, size_t size) {
  Supply *supply = context;
  void *memory = arena_alloc(supply->arena, size);
  supply->ran_out |= !memory;
  return memory;
}

static void supply_free(void *context, void *memory) { (void)context, (void)memory; }

const Hlo__Proto *hlo_unpack(Text bytes, Arena *arena, Error *err) {
  if (bytes.size > INT32_MAX) {
    error_set(err, ERROR_CORRUPT, "it is larger than protobuf's limit of 2 GiB");
    return NULL;
  }
  Survey survey = {.start = wire_over(bytes).pos,
                   .memory_left = (uint64_t)bytes.size * MAX_GROWTH + FREE_GROWTH_BYTES,
                   .err = err};
  if (!survey_message(&survey, &hlo__proto__descriptor, bytes, 0)) return NULL;

  Supply supply = {.arena = arena};
  ProtobufCAllocator allocator = {supply_alloc, supply_free, &supply};
  const Hlo__Proto *proto = hlo__proto__unpack(&allocator, bytes.size, survey.start);
  if (supply.ran_out) return (void)fail_no_memory(err), NULL;
  if (!proto) error_set(err, ERROR_CORRUPT, "a field has the wrong type");
  return proto;
}

#include "facts/op_parts.h"

#include "base/interrupt.h"
#include "base/number.h"
#include "facts/op_metrics/tpu_types.h"
#include "hlo/catalog.h"
#include "xspace/fact.h"

enum { CHILD_ID = WIRE_TAG(6, WIRE_VARINT), PACKED_CHILD_IDS = WIRE_TAG(6, WIRE_BYTES) };

typedef struct Lister {
  OpParts *parts;
  ARRAY(OpPart) pending;  // A stack, with the next part on top.
  IntMap listed;          // By address. Listing each one's parts once ends cycles and blow-ups.
  StatPicker picker;
  Error *err;
} Lister;

static bool is_new(Lister *lister, const void *whole, bool *out) {
  *out = int_map_get(&lister->listed, (uintptr_t)whole) == NO_INDEX;
  return !*out || int_map_put(&lister->listed, (uintptr_t)whole, 0);
}

static bool push_type(Lister *lister, uint64_t id) {
  const uint32_t type = id_map_get(&lister->picker.plane->type_ids, id);
  if (!type) return true;
  OpRecord *description = arena_alloc(&lister->parts->arena, sizeof *description);
  if (!description) return false;
  *description = tpu_type_describe(&lister->picker, type).record;
  return array_push(&lister->pending, (OpPart){.description = description});
}

static bool push_child_types(Lister *lister, const EventType *type) {
  bool ok = true;
  bool fresh = false;
  if (!is_new(lister, type, &fresh)) return false;
  Wire wire = type->stats.wire;
  for (WireField field; ok && fresh && wire_next(&wire, &field);) {
    if (field.tag == CHILD_ID) ok = push_type(lister, field.value);
    if (field.tag != PACKED_CHILD_IDS) continue;
    Wire ids = wire_over(field.bytes);
    for (uint64_t id = 0; ok && wire_varint(&ids, &id);) ok = push_type(lister, id);
  }
  return ok;
}

static bool push_fused(Lister *lister, const HloInstruction *fusion) {
  const HloComputation *body =
      fusion && fusion->opcode == HLO_FUSION ? hlo_callee(fusion, 0) : NULL;
  bool fresh = false;
  if (body && !is_new(lister, body, &fresh)) return false;
  for (size_t i = 0; fresh && i < body->instruction_count; i++) {
    const HloInstruction *part = &body->instructions[i];
    if (part->opcode == HLO_PARAMETER || part->opcode == HLO_TUPLE) continue;
    if (!array_push(&lister->pending, (OpPart){.instruction = part})) return false;
  }
  return true;
}

// Stacks up the parts of `whole` and counts them.
static bool push_parts(Lister *lister, OpPart *whole) {
  const size_t first = lister->pending.count;
  if ((whole->description && !push_child_types(lister, whole->description->type)) ||
      !push_fused(lister, whole->instruction)) {
    return false;
  }
  const uint32_t count = whole->children = (uint32_t)(lister->pending.count - first);
  for (uint32_t i = 0; i < count; i++) {
    OpPart *part = &lister->pending.items[first + i];
    part->record = whole->record;
    part->depth = whole->depth + 1;
    part->rank = i + 1;
    part->max_rank = (uint32_t)max_int(whole->max_rank, part->rank);
  }
  for (size_t low = first, high = first + count; low + 1 < high; low++) {
    const OpPart swapped = lister->pending.items[--high];
    lister->pending.items[high] = lister->pending.items[low];
    lister->pending.items[low] = swapped;
  }
  return true;
}

static bool list_parts(Lister *lister, const OpRecord *record) {
  const HloModule *module = NULL;
  if (!interrupt_check(lister->err) ||
      !hlo_module_of(record->plane->profile, record->program, &module, lister->err)) {
    return false;
  }
  if (lister->picker.plane != record->plane) {
    stat_picker_free(&lister->picker);
    if (!tpu_type_picker_init(&lister->picker, record->plane, lister->err)) return false;
  }
  OpPart op = {record->index, .description = record, hlo_find(module, record->name)};
  bool ok = push_parts(lister, &op);
  while (ok && lister->pending.count) {
    OpPart part = lister->pending.items[--lister->pending.count];
    part.position = (uint32_t)lister->parts->list.count;
    ok = push_parts(lister, &part) && array_push(&lister->parts->list, part);
  }
  return ok || fail_no_memory(lister->err);
}

static bool build(Profile *profile, void *fact, Error *err) {
  const OpMetrics *metrics = op_metrics_of(profile, err);
  Lister lister = {fact, .err = err};
  bool ok = metrics;
  for (size_t i = 0; ok && i < metrics->records.count; i++) {
    ok = !metrics->records.items[i].type || list_parts(&lister, &metrics->records.items[i]);
  }
  array_free(&lister.pending);
  int_map_free(&lister.listed);
  stat_picker_free(&lister.picker);
  return ok;
}

static void destroy(void *fact) {
  OpParts *parts = fact;
  array_free(&parts->list);
  arena_free(&parts->arena);
}

static const FactKind op_parts_fact = {sizeof(OpParts), build, destroy};

const OpParts *op_parts_of(Profile *profile, Error *err) {
  return fact_get(profile, &op_parts_fact, err);
}

#include "support/unit_random_space.h"

#include "base/array.h"
#include "base/number.h"
#include "support/unit.h"
#include "xspace/plane.h"

const char *const random_stat_names[] = {"flops", "hlo_op", "_p", "größe", "a b", "step_num"};

typedef struct Generator {
  uint64_t state;
  Arena *arena;
  int64_t horizon_ps;  // Bounds the current line's times. A small one makes many of them equal.
} Generator;

typedef ARRAY(Text) Fields;
typedef Text (*MakeText)(Generator *g);
typedef uint64_t (*MakeNumber)(Generator *g);

static uint64_t below(Generator *g, uint64_t limit) { return unit_random(&g->state) % limit; }
static bool one_in(Generator *g, uint64_t odds) { return below(g, odds) == 0; }

// Varints of every length.
static uint64_t any_number(Generator *g) {
  const uint64_t shift = below(g, 64);
  return unit_random(&g->state) >> shift;
}

static uint64_t any_id(Generator *g) {
  static const int64_t odd_ids[] = {-1, -2, 127, 128, 70000, INT64_MAX, INT64_MIN, -559038737};
  return one_in(g, 3) ? (uint64_t)odd_ids[below(g, COUNT_OF(odd_ids))] : below(g, 8);
}

static uint64_t any_time(Generator *g) { return below(g, g->horizon_ps); }
static uint64_t any_offset(Generator *g) { return any_time(g) - g->horizon_ps / 8; }
static uint64_t any_timestamp(Generator *g) { return below(g, 2000000) - 1000; }

static Text any_bytes(Generator *g) {
  const size_t size = below(g, one_in(g, 2000) ? 3 * CHUNK_BYTES : 12);
  char *bytes = arena_alloc(g->arena, size);
  CHECK(bytes);
  for (size_t i = 0; i < size; i++) bytes[i] = (char)below(g, 256);
  return (Text){bytes, size};
}

static Text any_name(Generator *g) {
  static const char *const others[] = {"", "XLA Ops", "fusion.1", "%x = f32[] add(%a, %b)", "名前"};
  return text_from(one_in(g, 2) ? others[below(g, COUNT_OF(others))]
                                : random_stat_names[below(g, RANDOM_STAT_NAME_COUNT)]);
}

static size_t put_varint(uint8_t *out, uint64_t value) {
  size_t size = 0;
  for (; value >= 0x80; value >>= 7) out[size++] = (uint8_t)(value | 0x80);
  out[size] = (uint8_t)value;
  return size + 1;
}

static void add_field(Generator *g, Fields *fields, uint32_t tag, uint64_t value, Text payload) {
  uint8_t *bytes = arena_alloc(g->arena, WIRE_MAX_HEADER + payload.size);
  CHECK(bytes);
  size_t size = put_varint(bytes, tag);
  if ((tag & 7) == WIRE_VARINT || (tag & 7) == WIRE_BYTES) size += put_varint(bytes + size, value);
  if (payload.size) memcpy(bytes + size, payload.data, payload.size);
  CHECK(array_push(fields, (Text){(const char *)bytes, size + payload.size}));
}

static void add_numbers(Generator *g, Fields *fields, int number, MakeNumber make, size_t count) {
  while (count--) add_field(g, fields, WIRE_TAG(number, WIRE_VARINT), make(g), NO_TEXT);
}

static void add_texts(Generator *g, Fields *fields, int number, MakeText make, size_t count) {
  while (count--) {
    const Text text = make(g);
    add_field(g, fields, WIRE_TAG(number, WIRE_BYTES), text.size, text);
  }
}

static void add_fixed(Generator *g, Fields *fields, int number, WireType type) {
  const uint64_t bits = unit_random(&g->state);
  const Text payload = {(const char *)&bits, type == WIRE_FIXED64 ? 8 : 4};
  add_field(g, fields, WIRE_TAG(number, type), 0, payload);
}

// How often a singular field occurs: mostly once, but it may be missing, or given twice.
static size_t about_once(Generator *g) { return one_in(g, 8) ? 2 * below(g, 2) : 1; }

static void add_unknown_field(Generator *g, Fields *fields) {
  const int number = 12 + (int)below(g, one_in(g, 2) ? 20 : 500000000);
  switch (below(g, 3)) {
    case 0:
      add_numbers(g, fields, number, any_number, 1);
      break;
    case 1:
      add_texts(g, fields, number, any_bytes, 1);
      break;
    default:
      add_fixed(g, fields, number, one_in(g, 2) ? WIRE_FIXED64 : WIRE_FIXED32);
  }
}

static void shuffle(Generator *g, Fields *fields) {
  for (size_t i = fields->count; i > 1; i--) {
    Text *chosen = &fields->items[below(g, i)];
    const Text last = fields->items[i - 1];
    fields->items[i - 1] = *chosen;
    *chosen = last;
  }
}

// Half of all messages stay in the usual order, which is the one that the scanner is tuned for.
static Text message_of(Generator *g, Fields *fields) {
  while (one_in(g, 6)) add_unknown_field(g, fields);
  if (one_in(g, 2)) shuffle(g, fields);
  size_t size = 0;
  for (size_t i = 0; i < fields->count; i++) size += fields->items[i].size;
  char *bytes = arena_alloc(g->arena, size);
  CHECK(bytes);
  for (size_t i = 0, at = 0; i < fields->count; at += fields->items[i++].size)
    memcpy(bytes + at, fields->items[i].data, fields->items[i].size);
  array_free(fields);
  return (Text){bytes, size};
}

// Two fields are never given twice, because the scanner saves time by trusting the first where
// protobuf takes the last: a stat's id and a plane's name. No writer repeats them.
static size_t at_most_once(Generator *g) { return !one_in(g, 8); }

static Text any_stat(Generator *g) {
  Fields fields = {0};
  add_numbers(g, &fields, 1, any_id, at_most_once(g));
  for (size_t values = about_once(g); values > 0; values--) {
    const int number = 2 + (int)below(g, 6);
    if (number == 2)
      add_fixed(g, &fields, number, WIRE_FIXED64);
    else if (number == 5 || number == 6)
      add_texts(g, &fields, number, number == 5 ? any_name : any_bytes, 1);
    else
      add_numbers(g, &fields, number, number == 7 ? any_id : any_number, 1);
  }
  return message_of(g, &fields);
}

static Text any_event(Generator *g) {
  Fields fields = {0};
  add_numbers(g, &fields, 1, any_id, about_once(g));
  add_numbers(g, &fields, 2, any_offset, about_once(g));
  add_numbers(g, &fields, 3, any_time, about_once(g));
  add_texts(g, &fields, 4, any_stat, below(g, 5));
  add_numbers(g, &fields, 5, any_time, one_in(g, 20));
  return message_of(g, &fields);
}

static Text any_line(Generator *g) {
  Fields fields = {0};
  g->horizon_ps = (int64_t)8 << (below(g, 3) * 20);
  add_numbers(g, &fields, 1, any_id, about_once(g));
  add_texts(g, &fields, 2, any_name, about_once(g));
  add_numbers(g, &fields, 3, any_timestamp, about_once(g));
  add_texts(g, &fields, 4, any_event, below(g, one_in(g, 30) ? 6000 : 40));
  add_numbers(g, &fields, 9, any_number, about_once(g));
  add_numbers(g, &fields, 10, any_id, about_once(g));
  add_texts(g, &fields, 11, any_name, about_once(g));
  return message_of(g, &fields);
}

static Text any_event_type(Generator *g) {
  Fields fields = {0};
  add_numbers(g, &fields, 1, any_id, about_once(g));
  add_texts(g, &fields, 2, any_name, about_once(g));
  add_texts(g, &fields, 4, any_name, about_once(g));
  add_texts(g, &fields, 5, any_stat, below(g, 4));
  return message_of(g, &fields);
}

static Text any_stat_type(Generator *g) {
  Fields fields = {0};
  add_numbers(g, &fields, 1, any_id, about_once(g));
  add_texts(g, &fields, 2, any_name, about_once(g));
  return message_of(g, &fields);
}

static Text map_entry(Generator *g, MakeText make_value) {
  Fields fields = {0};
  add_numbers(g, &fields, 1, any_id, about_once(g));
  add_texts(g, &fields, 2, make_value, !one_in(g, 20));
  return message_of(g, &fields);
}

static Text any_event_type_entry(Generator *g) { return map_entry(g, any_event_type); }
static Text any_stat_type_entry(Generator *g) { return map_entry(g, any_stat_type); }

static Text any_plane(Generator *g) {
  Fields fields = {0};
  add_numbers(g, &fields, 1, any_id, about_once(g));
  add_texts(g, &fields, 2, any_name, at_most_once(g));
  add_texts(g, &fields, 3, any_line, below(g, 4));
  add_texts(g, &fields, 4, any_event_type_entry, below(g, 20));
  add_texts(g, &fields, 5, any_stat_type_entry, below(g, 20));
  add_texts(g, &fields, 6, any_stat, below(g, 4));
  return message_of(g, &fields);
}

Text random_space(uint64_t seed, Arena *arena) {
  Generator g = {.state = seed, .arena = arena};
  Fields fields = {0};
  add_texts(&g, &fields, 1, any_plane, 1 + below(&g, 3));
  for (int number = 2; number <= 4; number++)
    add_texts(&g, &fields, number, any_name, below(&g, 3));
  return message_of(&g, &fields);
}

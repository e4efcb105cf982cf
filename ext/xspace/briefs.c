#include "xspace/briefs.h"

#include "base/inlining.h"
#include "xspace/fields.h"

enum { LAYOUT_BYTES = 64, LAYOUT_NUMBERS = 3 + BRIEF_STATS, MAX_LAYOUTS = 96, LAYOUT_HASH_BITS = 10 };

typedef struct Layout {
  uint8_t fixed[LAYOUT_BYTES];  // All ones at each tag, length and stat id...
  uint8_t bytes[LAYOUT_BYTES];  // ...which must be as here.
  uint64_t key;                 // The top bit of each byte, then a one: where the varints end.
  uint64_t bits[LAYOUT_NUMBERS];  // Which bits of the word at `places[i]` make the number.
  uint8_t places[LAYOUT_NUMBERS];
  bool gives_briefs;
  uint32_t present;
} Layout;

struct Layouts {
  unsigned kinds[BRIEF_STATS];
  uint8_t by_hash[1 << LAYOUT_HASH_BITS];  // Item 0, which nothing fits, marks a free place.
  size_t count;
  size_t misses;  // Since it became full.
  size_t reach;   // How many events to look at next: few, where few give briefs.
  Layout items[MAX_LAYOUTS];
};

static void forget_layouts(Layouts *layouts) {
  memset(layouts->by_hash, 0, sizeof layouts->by_hash);
  layouts->items[0] = (Layout){0};
  layouts->count = 1;
  layouts->misses = 0;
}

Layouts *layouts_new(const unsigned kinds[BRIEF_STATS]) {
  Layouts *layouts = malloc(sizeof *layouts);
  if (!layouts) return NULL;
  for (size_t i = 0; i < BRIEF_STATS; i++) layouts->kinds[i] = kinds ? kinds[i] : 0;
  layouts->reach = 1;
  forget_layouts(layouts);
  return layouts;
}

#ifdef __x86_64__

#include <immintrin.h>

enum { HALF = LAYOUT_BYTES / 2 };
enum { TYPE_ID, OFFSET, DURATION, FIRST_STAT };

// Layouts drift as times grow, so a full table starts over after so many events that it lacks.
enum { MISSES_TO_START_OVER = 2000 };

typedef struct Learner {
  Layout *layout;
  const uint8_t *start;  // Of the event's field.
  const StatPicker *picker;
  const unsigned *kinds;
} Learner;

static void fix_bytes(const Learner *learner, const uint8_t *from, const uint8_t *to) {
  memset(learner->layout->fixed + (from - learner->start), 0xff, (size_t)(to - from));
}

// Reads a field whose tag takes one byte, and fixes that and any length.
static bool next_field(const Learner *learner, Wire *wire, WireField *field) {
  const uint8_t *tag = wire->pos;
  if (!wire_next(wire, field) || *tag >= 0x80) return false;
  fix_bytes(learner, tag, field->bytes.data ? (const uint8_t *)field->bytes.data : tag + 1);
  return true;
}

// Notes where a number lies. Its field is [tag, end).
static bool place_number(const Learner *learner, size_t number, const uint8_t *tag,
                         const uint8_t *end) {
  const size_t size = (size_t)(end - tag) - 1;
  if (size > sizeof(uint64_t)) return false;
  const uint64_t bits = (*tag & 7) == WIRE_VARINT ? 0x7f7f7f7f7f7f7f7fU : UINT64_MAX;
  learner->layout->bits[number] = bits >> 8 * (sizeof(uint64_t) - size);
  learner->layout->places[number] = (uint8_t)(tag + 1 - learner->start);
  return true;
}

static StatKind kind_of_number(uint32_t tag) {
  if (tag == STAT_UINT64_VALUE) return STAT_UINT;
  if (tag == STAT_INT64_VALUE) return STAT_INT;
  return tag == STAT_DOUBLE_VALUE ? STAT_REAL : STAT_ABSENT;
}

// Takes an id followed by one value.
static bool learn_stat(const Learner *learner, Wire wire) {
  const StatPicker *picker = learner->picker;
  const uint8_t *start = wire.pos;
  WireField id;
  WireField value;
  if (!next_field(learner, &wire, &id) || id.tag != STAT_METADATA_ID) return false;
  const uint8_t *tag = wire.pos;
  fix_bytes(learner, start, tag);
  if (!next_field(learner, &wire, &value) || value.tag == STAT_METADATA_ID || !wire_at_end(&wire))
    return false;
  const size_t slot = picker->slots[id_map_get(&picker->plane->stat_ids, id.value)];
  if (slot == 0) return true;
  if (slot > BRIEF_STATS || !(learner->kinds[slot - 1] & STAT_KIND_BIT(kind_of_number(value.tag))))
    return false;
  learner->layout->present |= 1U << (slot - 1);
  return place_number(learner, FIRST_STAT + slot - 1, tag, wire.pos);
}

static bool learn_field(const Learner *learner, Wire *wire) {
  const uint8_t *tag = wire->pos;
  WireField field;
  if (!next_field(learner, wire, &field)) return false;
  switch (field.tag) {
    case EVENT_METADATA_ID:
      return place_number(learner, TYPE_ID, tag, wire->pos);
    case EVENT_OFFSET_PS:
      return place_number(learner, OFFSET, tag, wire->pos);
    case EVENT_DURATION_PS:
      return place_number(learner, DURATION, tag, wire->pos);
    case EVENT_STAT:
      return !learner->picker || learn_stat(learner, wire_over(field.bytes));
    default:
      return false;
  }
}

// A layout that gives no briefs is kept too, so that its events are turned away at once.
static OUT_OF_LINE const Layout *learn(Layouts *layouts, size_t hash, uint64_t key,
                                       const uint8_t *event, const StatPicker *picker) {
  if (layouts->count == MAX_LAYOUTS) {
    if (++layouts->misses == MISSES_TO_START_OVER) forget_layouts(layouts);
    return NULL;
  }
  layouts->by_hash[hash] = (uint8_t)layouts->count;
  Layout *layout = &layouts->items[layouts->count++];
  *layout = (Layout){.key = key, .gives_briefs = true};
  const Learner learner = {layout, event, picker, layouts->kinds};
  for (Wire wire = {event + 2, event + 2 + event[1]}; layout->gives_briefs && !wire_at_end(&wire);) {
    layout->gives_briefs = learn_field(&learner, &wire);
  }
  memcpy(layout->bytes, event, LAYOUT_BYTES);
  return layout;
}

#define WITH_AVX2 __attribute__((target("avx2,bmi,bmi2")))

WITH_AVX2 ALWAYS_INLINE __m256i load(const uint8_t *p) {
  return _mm256_loadu_si256((const __m256i *)p);
}

static size_t hash_of(uint64_t key) { return key * 0x9e3779b97f4a7c15U >> (64 - LAYOUT_HASH_BITS); }

// An event, with the layout that it most likely has.
typedef struct Guess {
  const uint8_t *event;
  const Layout *layout;
  uint64_t key;
} Guess;

WITH_AVX2 ALWAYS_INLINE bool fits(const Layout *layout, const Guess *guess) {
  const uint8_t *event = guess->event;
  const __m256i differences =
      ((load(event) ^ load(layout->bytes)) & load(layout->fixed)) |
      ((load(event + HALF) ^ load(layout->bytes + HALF)) & load(layout->fixed + HALF));
  return layout->key == guess->key && _mm256_testz_si256(differences, differences);
}

// NULL if the layout is new and no more can be kept.
WITH_AVX2 static OUT_OF_LINE const Layout *find_layout(Layouts *layouts, const Guess *guess, const StatPicker *picker) {
  size_t hash = hash_of(guess->key);
  for (; layouts->by_hash[hash]; hash = (hash + 1) % sizeof layouts->by_hash) {
    const Layout *layout = &layouts->items[layouts->by_hash[hash]];
    if (fits(layout, guess)) return layout;
  }
  return learn(layouts, hash, guess->key, guess->event, picker);
}

// A pass of its own: in one loop the processor would wait for each look-up before the next event.
WITH_AVX2 ALWAYS_INLINE size_t guess_layouts(const Layouts *layouts, Wire wire, size_t most,
                                             Guess *guesses) {
  size_t count = 0;
  const uint8_t *event = wire.pos;
  for (; count < most && wire.end - event >= 2; count++) {
    const size_t size = 2 + (size_t)event[1];
    if (event[0] != LINE_EVENT || size >= LAYOUT_BYTES || size > (size_t)(wire.end - event)) break;
    const uint64_t top_bits = (uint32_t)_mm256_movemask_epi8(load(event)) |
                              (uint64_t)(uint32_t)_mm256_movemask_epi8(load(event + HALF)) << HALF;
    const uint64_t key = _bzhi_u64(top_bits, size) | (uint64_t)1 << size;
    guesses[count] = (Guess){event, &layouts->items[layouts->by_hash[hash_of(key)]], key};
    event += size;
  }
  guesses[count].event = event;
  return count;
}

WITH_AVX2 ALWAYS_INLINE int64_t number(const Layout *layout, size_t index, const uint8_t *event) {
  uint64_t word = 0;
  memcpy(&word, event + layout->places[index], sizeof word);
  return (int64_t)_pext_u64(word, layout->bits[index]);
}

WITH_AVX2 static size_t read_briefs(Scan *scan, Layouts *layouts, Brief *restrict briefs) {
  const StatPicker *picker = scan->picker;
  const IdMap *type_ids = &scan->line->plane->type_ids;
  const int64_t origin_ps = scan->line->origin_ps;
  Guess guesses[MAX_BRIEFS + 1];
  const size_t most = (size_t)min_int((int64_t)layouts->reach, scan->end_index - scan->next_index);
  const Guess *end = guesses + guess_layouts(layouts, scan->ahead, most, guesses);
  const Guess *guess = guesses;
  for (Brief *brief = briefs; guess < end; guess++, brief++) {
    const Layout *layout = guess->layout;
    if (__builtin_expect(!fits(layout, guess), 0)) layout = find_layout(layouts, guess, picker);
    if (!layout || !layout->gives_briefs) break;
    const uint8_t *event = guess->event;
    brief->type = id_map_get(type_ids, (uint64_t)number(layout, TYPE_ID, event));
    brief->start_ps = origin_ps + number(layout, OFFSET, event);
    brief->duration_ps = number(layout, DURATION, event);
    brief->present = layout->present;
    if (picker) {
#pragma GCC unroll 4
      for (size_t i = 0; i < BRIEF_STATS; i++) brief->stats[i] = number(layout, FIRST_STAT + i, event);
    }
  }
  layouts->reach = (size_t)min_int(guess < end ? guess - guesses + 1 : 2 * (int64_t)layouts->reach, MAX_BRIEFS);
  scan->rest.start += (uint64_t)(guess->event - scan->ahead.pos);
  scan->ahead.pos = guess->event;
  scan->next_index += (uint32_t)(guess - guesses);
  return (size_t)(guess - guesses);
}

size_t scan_briefs(Scan *scan, Layouts *layouts, Brief *briefs) {
  const bool has_room = scan->next_index < scan->end_index;
  return scan->has_avx2 && has_room ? read_briefs(scan, layouts, briefs) : 0;
}

#else

size_t scan_briefs(Scan *scan, Layouts *layouts, Brief *briefs) {
  (void)scan, (void)layouts, (void)briefs;
  return 0;
}

#endif

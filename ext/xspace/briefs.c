#include "xspace/briefs.h"

#include "base/cpu.h"
#include "base/inlining.h"
#include "xspace/fields.h"

enum { TYPE_ID, OFFSET, DURATION, FIRST_STAT, NUMBER_COUNT = FIRST_STAT + BRIEF_STATS };
enum { LAYOUT_BYTES = 64, CACHE_LINE = 64, MAX_LAYOUTS = 96, HASH_BITS = 10 };

// An event fits a layout if its field has the same bits where `fixed` has ones: in each tag, length
// and stat id, and at the top of every byte, which says where a varint ends.
typedef struct Layout {
  _Alignas(CACHE_LINE) uint8_t fixed[LAYOUT_BYTES];
  uint8_t bytes[LAYOUT_BYTES];
  uint64_t bits[NUMBER_COUNT];  // Which bits of the word at `places[i]` make the number.
  uint8_t places[NUMBER_COUNT];
  bool gives_briefs;
  uint32_t present;
} Layout;

struct Layouts {
  Layout *items;  // In `room`. No event fits item 0.
  size_t count;
  size_t misses;  // Since it became full.
  size_t reach;   // How many events to look at next: few, where few give briefs.
  unsigned kinds[BRIEF_STATS];
  uint8_t by_hash[1 << HASH_BITS];  // Indexes `items`; 0 is a free place.
  char room[MAX_LAYOUTS * sizeof(Layout) + CACHE_LINE];
};

static void forget_layouts(Layouts *layouts) {
  memset(layouts->by_hash, 0, sizeof layouts->by_hash);
  layouts->count = 1;
  layouts->misses = 0;
}

Layouts *layouts_new(const unsigned kinds[BRIEF_STATS]) {
  Layouts *layouts = malloc(sizeof *layouts);
  if (!layouts) return NULL;
  layouts->items = (Layout *)(layouts->room + CACHE_LINE - (uintptr_t)layouts->room % CACHE_LINE);
  layouts->items[0] = (Layout){.fixed = {0xff}};
  layouts->reach = 1;
  for (size_t i = 0; i < BRIEF_STATS; i++) layouts->kinds[i] = kinds ? kinds[i] : 0;
  forget_layouts(layouts);
  return layouts;
}

// GCC for Windows does not align the stack for AVX.
#if defined(__x86_64__) && (defined(__clang__) || !defined(_WIN32))

#include <immintrin.h>

enum { HALF = LAYOUT_BYTES / 2 };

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
static OUT_OF_LINE const Layout *learn(Layouts *layouts, size_t hash, const uint8_t *event,
                                       const StatPicker *picker) {
  if (layouts->count == MAX_LAYOUTS) {
    if (++layouts->misses == MISSES_TO_START_OVER) forget_layouts(layouts);
    return NULL;
  }
  layouts->by_hash[hash] = (uint8_t)layouts->count;
  Layout *layout = &layouts->items[layouts->count++];
  *layout = (Layout){.gives_briefs = true};
  const Learner learner = {layout, event, picker, layouts->kinds};
  memset(layout->fixed, 0x80, 2U + event[1]);
  fix_bytes(&learner, event, event + 2);
  for (Wire wire = {event + 2, event + 2 + event[1]};
       layout->gives_briefs && !wire_at_end(&wire);) {
    layout->gives_briefs = learn_field(&learner, &wire);
  }
  memcpy(layout->bytes, event, LAYOUT_BYTES);
  return layout;
}

#define WITH_AVX2 __attribute__((target("avx2,bmi,bmi2")))

WITH_AVX2 ALWAYS_INLINE __m256i load(const uint8_t *p) {
  return _mm256_loadu_si256((const __m256i *)p);
}

// Of the top bits of an event's field, which has `size` bytes and lies in a padded window.
WITH_AVX2 ALWAYS_INLINE size_t hash_of(const uint8_t *event, size_t size) {
  const uint64_t top_bits = (uint32_t)_mm256_movemask_epi8(load(event)) |
                            (uint64_t)(uint32_t)_mm256_movemask_epi8(load(event + HALF)) << HALF;
  return (_bzhi_u64(top_bits, size) + size) * 0x9e3779b97f4a7c15U >> (64 - HASH_BITS);
}

WITH_AVX2 ALWAYS_INLINE bool fits(const Layout *layout, const uint8_t *event) {
  const __m256i differences =
      ((load(event) ^ load(layout->bytes)) & load(layout->fixed)) |
      ((load(event + HALF) ^ load(layout->bytes + HALF)) & load(layout->fixed + HALF));
  return _mm256_testz_si256(differences, differences);
}

// NULL if the layout is new and no more can be kept.
WITH_AVX2 static OUT_OF_LINE const Layout *find_layout(Layouts *layouts, const uint8_t *event,
                                                       const StatPicker *picker) {
  size_t hash = hash_of(event, 2U + event[1]);
  for (; layouts->by_hash[hash]; hash = (hash + 1) % sizeof layouts->by_hash) {
    const Layout *layout = &layouts->items[layouts->by_hash[hash]];
    if (fits(layout, event)) return layout;
  }
  return learn(layouts, hash, event, picker);
}

// Lists the likely layouts of the short events that `wire` starts with. This is a pass of its own,
// since in one loop the processor would wait for each look-up before it started on the next event.
WITH_AVX2 ALWAYS_INLINE size_t guess_layouts(const Layouts *layouts, Wire wire, size_t most,
                                             uint8_t *restrict guesses) {
  size_t count = 0;
  for (const uint8_t *event = wire.pos; count < most; count++) {
    const size_t size = 2 + (size_t)event[1];
    if (event[0] != LINE_EVENT || size > LAYOUT_BYTES || event + size > wire.end) break;
    guesses[count] = layouts->by_hash[hash_of(event, size)];
    event += size;
  }
  return count;
}

WITH_AVX2 ALWAYS_INLINE int64_t number(const Layout *layout, size_t index, const uint8_t *event) {
  uint64_t word = 0;
  memcpy(&word, event + layout->places[index], sizeof word);
  return (int64_t)_pext_u64(word, layout->bits[index]);
}

WITH_AVX2 ALWAYS_INLINE void read_stats(const Layout *layout, const uint8_t *event, Brief *brief) {
  brief->present = layout->present;
#pragma GCC unroll 4
  for (size_t i = 0; i < BRIEF_STATS; i++) {
    if (i % 2 == 0 && !(layout->present >> i)) break;
    brief->stats[i] = number(layout, FIRST_STAT + i, event);
  }
}

WITH_AVX2 static size_t read_briefs(Scan *scan, Layouts *layouts, Brief *restrict briefs) {
  uint8_t guesses[MAX_BRIEFS];
  const size_t most = (size_t)min_int((int64_t)layouts->reach, scan->end_index - scan->next_index);
  const size_t guessed = guess_layouts(layouts, scan->ahead, most, guesses);
  const Layout *items = layouts->items;
  const IdMap type_ids = scan->line->plane->type_ids;
  const int64_t origin_ps = scan->line->origin_ps;
  const uint8_t *event = scan->ahead.pos;
  size_t count = 0;
  for (Brief *brief = briefs; count < guessed; count++, brief++, event += 2 + event[1]) {
    const Layout *layout = &items[guesses[count]];
    if (__builtin_expect(!fits(layout, event), 0)) {
      layout = find_layout(layouts, event, scan->picker);
      if (!layout) break;
    }
    if (!layout->gives_briefs) break;
    brief->type = id_map_get(&type_ids, (uint64_t)number(layout, TYPE_ID, event));
    brief->start_ps = origin_ps + number(layout, OFFSET, event);
    brief->duration_ps = number(layout, DURATION, event);
    read_stats(layout, event, brief);
  }
  layouts->reach =
      (size_t)min_int((int64_t)(count < guessed ? count + 1 : 2 * layouts->reach), MAX_BRIEFS);
  scan->rest.start += (uint64_t)(event - scan->ahead.pos);
  scan->ahead.pos = event;
  scan->next_index += (uint32_t)count;
  return count;
}

size_t scan_briefs(Scan *scan, Layouts *layouts, Brief *briefs) {
  const bool has_more = scan->next_index < scan->end_index && !wire_at_end(&scan->ahead);
  return has_more && cpu_has_avx2_and_bmi2() ? read_briefs(scan, layouts, briefs) : 0;
}

#else

size_t scan_briefs(Scan *scan, Layouts *layouts, Brief *briefs) {
  (void)scan, (void)layouts, (void)briefs;
  return 0;
}

#endif

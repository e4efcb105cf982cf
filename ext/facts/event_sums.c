#include "facts/event_sums.h"

#include "base/parallel.h"
#include "facts/nester.h"
#include "xspace/event_index.h"
#include "xspace/fact.h"

typedef struct TypeSum {
  uint32_t type;
  int64_t occurrences;
  int64_t total_ps;
  int64_t self_ps;
  int64_t min_ps;
  int64_t max_ps;
} TypeSum;

typedef struct LineSums {
  const Line *line;
  ARRAY(TypeSum) types;
} LineSums;

typedef ARRAY(LineSums) AllLineSums;

// The index of the sum that took the event, or NO_INDEX when out of memory.
static inline uint32_t add_event(LineSums *sums, IntMap *by_type, const Event *event) {
  uint32_t index = int_map_get(by_type, event->type);
  if (index == NO_INDEX) {
    index = (uint32_t)sums->types.count;
    const TypeSum empty = {.type = event->type, .min_ps = INT64_MAX, .max_ps = NO_INT};
    if (!array_push(&sums->types, empty) || !int_map_put(by_type, event->type, index)) {
      return NO_INDEX;
    }
  }
  TypeSum *sum = &sums->types.items[index];
  sum->total_ps += event->duration_ps;
  sum->self_ps += event->duration_ps;
  if (event->occurrences != NO_INT) {
    sum->occurrences += max_int(1, event->occurrences);
    return index;
  }
  sum->occurrences++;
  sum->min_ps = min_int(sum->min_ps, event->duration_ps);
  sum->max_ps = max_int(sum->max_ps, event->duration_ps);
  return index;
}

// Stops early if the line turns out not to be sorted.
static bool sum_in_order(LineSums *sums, bool *in_order, Error *err) {
  IntMap by_type = {0};
  Nester nester = {0};
  Scan scan = {0};
  bool ok = true;
  scan_line(&scan, sums->line, NULL, err);
  while (ok && !nester.out_of_order && scan_next(&scan)) {
    const Event *event = &scan.event;
    const uint32_t index = add_event(sums, &by_type, event);
    Nested nested = {0};
    ok = index != NO_INDEX &&
         (event->occurrences != NO_INT ||
          nester_add(&nester, event->start_ps, event->duration_ps, index, &nested));
    if (nested.taken_ps) sums->types.items[nested.parent_tag].self_ps -= nested.taken_ps;
  }
  *in_order = !nester.out_of_order;
  int_map_free(&by_type);
  nester_free(&nester);
  return scan_finish(&scan) && (ok || fail_no_memory(err));
}

static bool sum_with_index(LineSums *sums, Error *err) {
  const Nesting *nesting = line_nesting(sums->line, err);
  if (!nesting) return false;
  IntMap by_type = {0};
  Scan scan = {0};
  bool ok = true;
  sums->types.count = 0;
  scan_line(&scan, sums->line, NULL, err);
  while (ok && scan_next(&scan)) {
    const uint32_t index = add_event(sums, &by_type, &scan.event);
    ok = index != NO_INDEX;
    if (ok) sums->types.items[index].self_ps -= nesting->covered_ps[scan.event.index];
  }
  int_map_free(&by_type);
  return scan_finish(&scan) && (ok || fail_no_memory(err));
}

static bool sum_line(void *context, size_t index, Error *err) {
  LineSums *sums = &((AllLineSums *)context)->items[index];
  bool in_order = false;
  return sum_in_order(sums, &in_order, err) && (in_order || sum_with_index(sums, err));
}

// Planes, lines and event types may each share a name.
typedef struct Merger {
  EventSums *out;
  Interner names;
  Interner rows;
} Merger;

static bool merge_line(Merger *merger, const LineSums *sums) {
  const Line *line = sums->line;
  uint32_t key[] = {interner_borrow(&merger->names, line->plane->name),
                    interner_borrow(&merger->names, line->name), 0};
  if (key[0] == NO_INDEX || key[1] == NO_INDEX) return false;
  for (size_t i = 0; i < sums->types.count; i++) {
    const TypeSum *sum = &sums->types.items[i];
    const EventType *type = &line->plane->types[sum->type];
    key[2] = interner_borrow(&merger->names, type->name);
    const uint32_t index = key[2] == NO_INDEX ? NO_INDEX : interner_add(&merger->rows, KEY_OF(key));
    if (index == NO_INDEX) return false;
    const EventSum empty = {
        line->plane->name, line->name,
        type->name,        type->display_name.size ? type->display_name : NO_TEXT,
        .min_ps = NO_INT,  .max_ps = NO_INT};
    if (index == merger->out->count && !array_push(merger->out, empty)) return false;

    EventSum *row = &merger->out->items[index];
    row->occurrences += sum->occurrences;
    row->total_ps += sum->total_ps;
    row->self_ps += sum->self_ps;
    if (sum->max_ps == NO_INT) continue;
    row->min_ps = row->min_ps == NO_INT ? sum->min_ps : min_int(row->min_ps, sum->min_ps);
    row->max_ps = max_int(row->max_ps, sum->max_ps);
  }
  return true;
}

static bool list_lines(const Profile *profile, AllLineSums *all) {
  for (size_t p = 0; p < profile->plane_count; p++) {
    for (size_t l = 0; l < profile->planes[p].line_count; l++) {
      if (!array_push(all, (LineSums){&profile->planes[p].lines[l]})) return false;
    }
  }
  return true;
}

static bool build(Profile *profile, void *fact, Error *err) {
  AllLineSums all = {0};
  Merger merger = {fact};
  bool ok = planes_load(profile, ALL_PLANES, err) &&
            (list_lines(profile, &all) || fail_no_memory(err)) &&
            parallel_for(all.count, sum_line, &all, err);
  for (size_t i = 0; i < all.count; i++) {
    ok = ok && (merge_line(&merger, &all.items[i]) || fail_no_memory(err));
    array_free(&all.items[i].types);
  }
  array_free(&all);
  interner_free(&merger.names);
  interner_free(&merger.rows);
  return ok;
}

static void destroy(void *fact) { array_free((EventSums *)fact); }

static const FactKind event_sums_fact = {sizeof(EventSums), build, destroy};

const EventSums *event_sums_of(Profile *profile, Error *err) {
  return fact_get(profile, &event_sums_fact, err);
}

// Which event contains which. Taken by start, longer first, an event's parent is the nearest
// earlier one that does not end before it: one pass with a stack.
#include "base/number.h"
#include "base/sort.h"
#include "xspace/line_indexes.h"
#include "xspace/nester.h"

typedef struct Interval {
  int64_t start;
  int64_t end;
  uint32_t event;
} Interval;

static int compare_intervals(const void *left, const void *right) {
  const Interval *a = left;
  const Interval *b = right;
  if (a->start != b->start) return COMPARE(a->start, b->start);
  return a->end != b->end ? COMPARE(b->end, a->end) : COMPARE(a->event, b->event);
}

static bool next_interval(Scan *scan, Interval *interval) {
  while (scan_next(scan)) {
    const Event *event = &scan->event;
    if (event->occurrences != NO_INT) continue;
    *interval =
        (Interval){event->start_ps, event->start_ps + max_int(event->duration_ps, 0), event->index};
    return true;
  }
  return false;
}

// Top-level events write nothing, so on a flat line the arrays stay untouched and cost no memory.
static bool nest(Nester *nester, Nesting *nesting, Interval interval, Error *err) {
  Nested nested;
  if (!nester_open(nester, interval.start, interval.end, interval.event, &nested))
    return fail_no_memory(err);
  if (nester->open.count == 1) return true;
  nesting->parent_plus_one[interval.event] = (uint32_t)nested.parent_tag + 1;
  nesting->depth[interval.event] = (uint32_t)nester->open.count - 1;
  nesting->covered_ps[nested.parent_tag] += nested.taken_ps;
  return true;
}

static bool start_over(Nester *nester, const Line *line, Error *err) {
  Nesting *nesting = &line->indexes->nesting;
  nesting_free(nesting);
  nester->open.count = 0;
  nesting->parent_plus_one = alloc_zeroed(line->event_count, sizeof(uint32_t));
  nesting->depth = alloc_zeroed(line->event_count, sizeof(uint32_t));
  nesting->covered_ps = alloc_zeroed(line->event_count, sizeof(int64_t));
  return (nesting->parent_plus_one && nesting->depth && nesting->covered_ps) || fail_no_memory(err);
}

// Gives up at the first event that is out of order.
static bool nest_as_stored(Nester *nester, const Line *line, Error *err) {
  Scan scan = {0};
  scan_line(&scan, line, NULL, err);
  bool ok = start_over(nester, line, err);
  for (Interval interval; ok && !nester->out_of_order && next_interval(&scan, &interval);) {
    ok = nest(nester, &line->indexes->nesting, interval, err);
  }
  return scan_finish(&scan) && ok;
}

static bool nest_after_sorting(Nester *nester, const Line *line, Error *err) {
  ARRAY(Interval) intervals = {0};
  Scan scan = {0};
  scan_line(&scan, line, NULL, err);
  bool ok = start_over(nester, line, err);
  for (Interval interval; ok && next_interval(&scan, &interval);) {
    ok = array_push(&intervals, interval) || fail_no_memory(err);
  }
  ok = scan_finish(&scan) && ok;
  ok = ok && array_sort_long(&intervals, compare_intervals, err);
  for (size_t i = 0; ok && i < intervals.count; i++)
    ok = nest(nester, &line->indexes->nesting, intervals.items[i], err);
  array_free(&intervals);
  return ok;
}

static bool build_nesting(void *line, Error *err) {
  Nester nester = {0};
  const bool ok = nest_as_stored(&nester, line, err) &&
                  (!nester.out_of_order || nest_after_sorting(&nester, line, err));
  nester_free(&nester);
  return ok;
}

const Nesting *line_nesting(const Line *line, Error *err) {
  struct LineIndexes *indexes = line->indexes;
  const bool ok = lazy_is_done(&indexes->nesting_built) ||
                  lazy_run(&indexes->nesting_built, build_nesting, (void *)line, err);
  return ok ? &indexes->nesting : NULL;
}

void nesting_free(Nesting *nesting) {
  free(nesting->parent_plus_one);
  free(nesting->depth);
  free(nesting->covered_ps);
  *nesting = (Nesting){0};
}

// A counting sort by parent.
static bool build_children(void *context, Error *err) {
  const Line *line = context;
  const Nesting *nesting = line_nesting(line, err);
  if (!nesting) return false;
  const size_t count = line->event_count;
  uint32_t *starts = alloc_zeroed(count + 2, sizeof *starts);
  uint32_t *events = alloc_zeroed(count, sizeof *events);
  if (!starts || !events) {
    free(starts);
    free(events);
    return fail_no_memory(err);
  }
  const uint32_t *parents = nesting->parent_plus_one;
  for (size_t i = 0; i < count; i++) starts[parents[i] + 1] += parents[i] != 0;
  for (size_t i = 1; i <= count; i++) starts[i + 1] += starts[i];
  for (uint32_t i = 0; i < count; i++) {
    if (parents[i]) events[starts[parents[i]]++] = i;
  }
  line->indexes->children = (EventLists){starts, events};
  return true;
}

const EventLists *line_children(const Line *line, Error *err) {
  struct LineIndexes *indexes = line->indexes;
  const bool ok = lazy_run(&indexes->children_built, build_children, (void *)line, err);
  return ok ? &indexes->children : NULL;
}

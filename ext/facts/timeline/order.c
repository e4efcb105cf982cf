#include "facts/timeline/order.h"

#include "base/number.h"
#include "base/sort.h"
#include "xspace/event_index.h"

typedef struct Placed {
  int64_t start_ps;
  int64_t duration_ps;
  uint32_t index;
} Placed;

typedef ARRAY(Placed) PlacedEvents;

typedef enum Disorder { IN_ORDER, TIES_OUT_OF_ORDER, STARTS_OUT_OF_ORDER } Disorder;

static int compare_placed(const void *left, const void *right) {
  const Placed *a = left;
  const Placed *b = right;
  const int order = compare_spans(a->start_ps, a->duration_ps, b->start_ps, b->duration_ps);
  return order ? order : COMPARE(a->index, b->index);
}

static Placed place(const Event *event) {
  return (Placed){event->start_ps, event->duration_ps, event->index};
}

static bool find_disorder(const SortedScan *sorted, Disorder *disorder, Error *err) {
  Scan scan = {0};
  scan_line(&scan, sorted->scan.line, NULL, err);
  for (Placed last = {INT64_MIN, INT64_MAX, 0};
       *disorder != STARTS_OUT_OF_ORDER && scan_next(&scan);) {
    const Placed placed = place(&scan.event);
    if (compare_placed(&last, &placed) > 0) {
      *disorder = last.start_ps == placed.start_ps ? TIES_OUT_OF_ORDER : STARTS_OUT_OF_ORDER;
    }
    last = placed;
  }
  return scan_finish(&scan);
}

// Empties `events`, and moves `*order` to where the next ones go.
static bool add_in_order(PlacedEvents *events, uint32_t **order, Error *err) {
  if (!array_sort_long(events, compare_placed, err)) return false;
  for (size_t i = 0; i < events->count; i++) *(*order)++ = events->items[i].index;
  events->count = 0;
  return true;
}

static bool find_order(const SortedScan *sorted, Disorder disorder, Error *err) {
  const Line *line = sorted->scan.line;
  uint32_t *order = sorted->order;
  PlacedEvents events = {0};
  Scan scan = {0};
  scan_line(&scan, line, NULL, err);
  bool ok = true;
  for (uint32_t i = 0; ok && i < line->event_count && scan_next(&scan); i++) {
    const bool ends_tie = events.count > 0 && events.items[0].start_ps != scan.event.start_ps;
    if (ends_tie && disorder == TIES_OUT_OF_ORDER) ok = add_in_order(&events, &order, err);
    ok = ok && (array_push(&events, place(&scan.event)) || fail_no_memory(err));
  }
  ok = ok && add_in_order(&events, &order, err);
  array_free(&events);
  return scan_finish(&scan) && ok;
}

bool sorted_scan_start(SortedScan *sorted, const Line *line, const StatPicker *picker, Error *err) {
  sorted->next = 0;
  scan_line(&sorted->scan, line, picker, err);
  Disorder disorder = IN_ORDER;
  if (!find_disorder(sorted, &disorder, err)) return false;
  if (disorder == IN_ORDER) return true;
  sorted->order = alloc_zeroed(line->event_count, sizeof *sorted->order);
  return sorted->order ? find_order(sorted, disorder, err) : fail_no_memory(err);
}

bool sorted_scan_next(SortedScan *sorted) {
  if (!sorted->order) return scan_next(&sorted->scan);
  return sorted->next < sorted->scan.line->event_count &&
         scan_event_at(&sorted->scan, sorted->order[sorted->next++]);
}

bool sorted_scan_finish(SortedScan *sorted) {
  free(sorted->order);
  sorted->order = NULL;
  return scan_finish(&sorted->scan);
}

static bool comes_first(const SortedScan *a, const SortedScan *b) {
  const Event *x = &a->scan.event;
  const Event *y = &b->scan.event;
  const int order = compare_spans(x->start_ps, x->duration_ps, y->start_ps, y->duration_ps);
  return order ? order < 0 : x->offset < y->offset;
}

static void sift_down(MergedScan *merged, size_t at) {
  SortedScan **heap = merged->heap.items;
  for (size_t child = 2 * at + 1; child < merged->heap.count; at = child, child = 2 * at + 1) {
    if (child + 1 < merged->heap.count && comes_first(heap[child + 1], heap[child])) child++;
    if (!comes_first(heap[child], heap[at])) return;
    SortedScan *later = heap[at];
    heap[at] = heap[child];
    heap[child] = later;
  }
}

bool merged_scan_add(MergedScan *merged, const Line *line, const StatPicker *picker, Error *err) {
  if (line->event_count == 0) return true;
  SortedScan *sorted = calloc(1, sizeof *sorted);
  if (!sorted || !array_push(&merged->lines, sorted)) {
    free(sorted);
    return fail_no_memory(err);
  }
  if (!sorted_scan_start(sorted, line, picker, err) || !sorted_scan_next(sorted)) return false;
  return array_push(&merged->heap, sorted) || fail_no_memory(err);
}

const Scan *merged_scan_next(MergedScan *merged) {
  if (merged->heap.count == 0) return NULL;
  SortedScan **heap = merged->heap.items;
  if (!merged->started) {
    for (size_t i = merged->heap.count / 2; i > 0; i--) sift_down(merged, i - 1);
    merged->started = true;
    return &heap[0]->scan;
  }
  if (!sorted_scan_next(heap[0])) {
    merged->heap.count = heap[0]->scan.failed ? 0 : merged->heap.count - 1;
    if (merged->heap.count == 0) return NULL;
    heap[0] = heap[merged->heap.count];
  }
  sift_down(merged, 0);
  return &heap[0]->scan;
}

bool merged_scan_finish(MergedScan *merged) {
  bool ok = true;
  for (size_t i = 0; i < merged->lines.count; i++) {
    ok = sorted_scan_finish(merged->lines.items[i]) && ok;
    free(merged->lines.items[i]);
  }
  array_free(&merged->lines);
  array_free(&merged->heap);
  merged->started = false;
  return ok;
}

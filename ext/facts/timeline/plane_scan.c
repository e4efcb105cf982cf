#include "facts/timeline/plane_scan.h"

#include "facts/timeline/xprof_sort.h"
#include "xspace/event_index.h"

typedef struct EventPlace {
  uint32_t line;
  uint32_t index;
} EventPlace;

typedef ARRAY(SortItem) SortItems;

static bool list_events(const Line *line, uint32_t number, SortItems *items, Error *err) {
  Scan scan = {0};
  scan_line(&scan, line, NULL, err);
  bool ok = true;
  while (ok && scan_next(&scan)) {
    const SortItem item = {scan.event.start_ps, scan.event.duration_ps, number, scan.event.index};
    ok = array_push(items, item) || fail_no_memory(err);
  }
  return scan_finish(&scan) && ok;
}

static bool keep_order(PlaneScan *scan, const SortItems *items, Error *err) {
  scan->order = alloc_zeroed(items->count, sizeof *scan->order);
  if (!scan->order) return fail_no_memory(err);
  for (; scan->count < items->count; scan->count++) {
    const SortItem *item = &items->items[scan->count];
    scan->order[scan->count] = (EventPlace){item->line, item->index};
  }
  return true;
}

bool plane_scan_start(PlaneScan *scan, const Line *lines, size_t line_count, bool with_derived,
                      const StatPicker *picker, Error *err) {
  *scan = (PlaneScan){.scans = alloc_zeroed(line_count, sizeof *scan->scans)};
  if (!scan->scans) return fail_no_memory(err);
  scan->line_count = line_count;
  SortItems items = {0};
  bool ok = true;
  for (uint32_t i = 0; ok && i < line_count; i++) {
    scan_line(&scan->scans[i], &lines[i], picker, err);
    if (with_derived || !line_is_derived(&lines[i])) ok = list_events(&lines[i], i, &items, err);
  }
  ok = ok && xprof_sort(items.items, items.count, err) && keep_order(scan, &items, err);
  array_free(&items);
  return ok;
}

const Scan *plane_scan_next(PlaneScan *scan) {
  if (scan->next == scan->count) return NULL;
  const EventPlace place = scan->order[scan->next++];
  Scan *line = &scan->scans[place.line];
  return scan_event_at(line, place.index) ? line : NULL;
}

bool plane_scan_finish(PlaneScan *scan) {
  bool ok = true;
  for (size_t i = 0; i < scan->line_count; i++) ok = scan_finish(&scan->scans[i]) && ok;
  free(scan->scans);
  free(scan->order);
  *scan = (PlaneScan){0};
  return ok;
}

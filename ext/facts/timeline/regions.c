#include "facts/timeline/grouping.h"

static int compare_regions(const void *left, const void *right) {
  const Region *a = left;
  const Region *b = right;
  return compare_spans(a->start_ps, a->duration_ps, b->start_ps, b->duration_ps);
}

// Each stop marker closes a region from the last start marker that is stored before it.
bool find_regions(const Groups *groups, const Line *line, Error *err) {
  const uint8_t *roles = plane_groups(groups, line->plane)->roles.by_type;
  Regions *regions = &line_groups(groups, line)->regions;
  Scan scan = {0};
  scan_line(&scan, line, NULL, err);
  int64_t start_ps = 0;  // As in XProf, 0 is "none yet".
  bool ok = true;
  while (ok && scan_next(&scan)) {
    const Event *event = &scan.event;
    if (roles[event->type] == ROLE_START_REGION) {
      if (stat_find(line->plane, event->stats, "_c").kind != STAT_ABSENT)
        start_ps = event->start_ps;
    } else if (roles[event->type] == ROLE_STOP_REGION && start_ps && start_ps <= event->start_ps) {
      ok = array_push(regions, (Region){start_ps, event->start_ps - start_ps, NO_GROUP}) ||
           fail_no_memory(err);
    }
  }
  array_sort(regions, compare_regions);
  return scan_finish(&scan) && ok;
}

#include "facts/timeline/launches.h"

#include "xspace/fact.h"
#include "xspace/scan.h"

static bool add_launch(Launches *launches, const Scan *scan, Error *err) {
  const Stat *correlation = &scan->stats[0];
  if (!stat_is_integer(correlation)) return true;
  const Event *event = &scan->event;
  const Launch launch = {scan->line,         event->offset, event->start_ps,
                         event->duration_ps, event->index,  event->type};
  const uint32_t position = (uint32_t)launches->list.count;
  return (position != NO_INDEX && array_push(&launches->list, launch) &&
          int_map_put(&launches->by_correlation, (uint64_t)correlation->integer, position)) ||
         fail_no_memory(err);
}

static bool build(Profile *profile, void *fact, Error *err) {
  static const char *const names[] = {"correlation_id"};
  Plane *host = profile_plane(profile, "/host:CPU");
  if (!host) return true;
  StatPicker picker = {0};
  if (!plane_load(host, err) || !stat_picker_init(&picker, host, names, 1, err)) return false;

  Scan scan = {0};
  bool ok = true;
  for (size_t i = 0; ok && !scan.failed && picker.known && i < host->line_count; i++) {
    scan_line(&scan, &host->lines[i], &picker, err);
    while (ok && scan_next(&scan)) ok = add_launch(fact, &scan, err);
  }
  stat_picker_free(&picker);
  return scan_finish(&scan) && ok;
}

static void destroy(void *fact) {
  Launches *launches = fact;
  array_free(&launches->list);
  int_map_free(&launches->by_correlation);
}

const Launches *launches_of(Profile *profile, Error *err) {
  static const FactKind kind = {sizeof(Launches), build, destroy};
  return fact_get(profile, &kind, err);
}

const Launch *launch_of(const Launches *launches, int64_t correlation_id) {
  const uint32_t position = int_map_get(&launches->by_correlation, (uint64_t)correlation_id);
  return position == NO_INDEX ? NULL : &launches->list.items[position];
}

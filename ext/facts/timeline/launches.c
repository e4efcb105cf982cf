#include "facts/timeline/launches.h"

#include "base/number.h"
#include "xspace/fact.h"
#include "xspace/scan.h"

static bool add_launch(Launches *launches, const Scan *scan, Error *err) {
  const Stat *correlation = &scan->stats[0];
  if (!stat_is_integer(correlation)) return true;
  const Event *event = &scan->event;
  const Launch launch = {correlation->integer, scan->line,   event->offset, event->start_ps,
                         event->duration_ps,   event->index, event->type};
  return array_push(launches, launch) || fail_no_memory(err);
}

static int compare_launches(const void *left, const void *right) {
  const Launch *a = left;
  const Launch *b = right;
  if (a->correlation_id != b->correlation_id) return COMPARE(a->correlation_id, b->correlation_id);
  return COMPARE(a->offset, b->offset);
}

// Those of a single thread are in order as they come.
static void sort_launches(Launches *launches) {
  for (size_t i = 1; i < launches->count; i++) {
    if (compare_launches(&launches->items[i - 1], &launches->items[i]) < 0) continue;
    array_sort(launches, compare_launches);
    return;
  }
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
  sort_launches(fact);
  stat_picker_free(&picker);
  return scan_finish(&scan) && ok;
}

static void destroy(void *fact) { array_free((Launches *)fact); }

const Launches *launches_of(Profile *profile, Error *err) {
  static const FactKind kind = {sizeof(Launches), build, destroy};
  return fact_get(profile, &kind, err);
}

const Launch *launch_of(const Launches *launches, int64_t correlation_id) {
  size_t low = 0;
  for (size_t high = launches->count; low < high;) {
    const size_t middle = low + (high - low) / 2;
    if (launches->items[middle].correlation_id <= correlation_id) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  const Launch *last = low > 0 ? &launches->items[low - 1] : NULL;
  return last && last->correlation_id == correlation_id ? last : NULL;
}

#include "facts/counters.h"

#include "xspace/fact.h"
#include "xspace/scan.h"

enum { VALUE, DESCRIPTION, SETS, STAT_COUNT };

static const char *const stat_names[STAT_COUNT] = {
    [VALUE] = "counter_value",
    [DESCRIPTION] = "performance_counter_description",
    [SETS] = "performance_counter_sets",
};

static const unsigned device_planes =
    PLANES_OF(PLANE_TPU) | PLANES_OF(PLANE_SPARSE_CORE) | PLANES_OF(PLANE_GPU);

static bool keep_text(Counters *counters, const Stat *own, const Stat *inherited, Text *out) {
  const Text text = stat_text(own->kind == STAT_ABSENT ? inherited : own);
  *out = TEXT_OF("");
  if (text.size == 0) return true;
  const uint32_t index = interner_add(&counters->texts, text);
  if (index != NO_INDEX) *out = counters->texts.keys.items[index];
  return index != NO_INDEX;
}

static bool add_counter(Counters *counters, const Scan *scan, int64_t chip) {
  const Stat *own = scan->stats;
  if (own[VALUE].kind == STAT_ABSENT) return true;
  const EventType *type = &scan->line->plane->types[scan->event.type];
  Stat inherited[STAT_COUNT];
  stat_pick(scan->picker, type->stats, inherited);
  Counter counter = {chip, scan->line->name, scan->line->file_id, type->name,
                     (uint64_t)stat_integer(&own[VALUE])};
  return keep_text(counters, &own[DESCRIPTION], &inherited[DESCRIPTION], &counter.description) &&
         keep_text(counters, &own[SETS], &inherited[SETS], &counter.sets) &&
         array_push(&counters->list, counter);
}

static bool read_plane(Counters *counters, const Plane *plane, Error *err) {
  Stat chip = plane_stat(plane, "global_chip_id");
  if (chip.kind == STAT_ABSENT) chip = plane_stat(plane, "device_id");
  if (chip.kind == STAT_ABSENT || stat_integer(&chip) == -1) return true;
  StatPicker picker = {0};
  Scan scan = {0};
  bool ok = stat_picker_init(&picker, plane, stat_names, STAT_COUNT, err);
  for (size_t i = 0; ok && !scan.failed && i < plane->line_count; i++) {
    scan_line(&scan, &plane->lines[i], &picker, err);
    while (ok && scan_next(&scan)) {
      ok = add_counter(counters, &scan, stat_integer(&chip)) || fail_no_memory(err);
    }
  }
  stat_picker_free(&picker);
  return scan_finish(&scan) && ok;
}

static bool build(Profile *profile, void *fact, Error *err) {
  bool ok = planes_load(profile, device_planes, err);
  for (size_t i = 0; ok && i < profile->plane_count; i++) {
    const Plane *plane = &profile->planes[i];
    if ((PLANES_OF(plane->kind) & device_planes) && plane_has_stat_name(plane, stat_names[VALUE])) {
      ok = read_plane(fact, plane, err);
    }
  }
  return ok;
}

static void destroy(void *fact) {
  Counters *counters = fact;
  array_free(&counters->list);
  interner_free(&counters->texts);
}

const Counters *counters_of(Profile *profile, Error *err) {
  static const FactKind kind = {sizeof(Counters), build, destroy};
  return fact_get(profile, &kind, err);
}

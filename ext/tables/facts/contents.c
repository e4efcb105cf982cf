// SELECT host, has_hlo FROM xprof_fact_contents;
#include "tables/adapter/table.h"
#include "xspace/fact.h"
#include "xspace/scan.h"

typedef struct Contents {
  bool has_gpu;
  bool has_hlo;
  bool has_megascale;
  bool has_counters;
} Contents;

static bool has_megascale_events(const Plane *plane) {
  for (size_t i = 0; i < plane->type_count; i++)
    if (text_starts_with(plane->types[i].name, "MegaScale:")) return true;
  return false;
}

static bool has_counter_events(const Plane *plane, bool *found, Error *err) {
  static const char *const names[] = {"counter_value"};
  if (!plane_has_stat_name(plane, names[0])) return true;
  StatPicker picker;
  if (!stat_picker_init(&picker, plane, names, COUNT_OF(names), err)) return false;
  Scan scan = {0};
  for (size_t i = 0; !*found && !scan.failed && i < plane->line_count; i++) {
    scan_line(&scan, &plane->lines[i], &picker, err);
    while (!*found && scan_next(&scan)) *found = scan.stats[0].kind != STAT_ABSENT;
  }
  stat_picker_free(&picker);
  return scan_finish(&scan);
}

static bool build(Profile *profile, void *fact, Error *err) {
  Contents *contents = fact;
  if (!planes_load(profile, ALL_PLANES & ~PLANES_OF(PLANE_GPU), err)) return false;
  for (size_t i = 0; i < profile->plane_count; i++) {
    const Plane *plane = &profile->planes[i];
    contents->has_gpu |= plane->kind == PLANE_GPU;
    contents->has_hlo |=
        text_is(plane->name, "/host:metadata") && plane_has_stat_name(plane, "Hlo Proto");
    contents->has_megascale |= plane->kind == PLANE_HOST && has_megascale_events(plane);
    const bool is_tpu = plane->kind == PLANE_TPU || plane->kind == PLANE_SPARSE_CORE;
    if (is_tpu && !has_counter_events(plane, &contents->has_counters, err)) return false;
  }
  return true;
}

static bool rows(Profile *profile, Rows *out, Error *err) {
  static const FactKind contents_fact = {sizeof(Contents), build, NULL};
  *out = (Rows){fact_get(profile, &contents_fact, err), 1, sizeof(Contents)};
  return out->items;
}

static const Column columns[] = {
    RUN_COLUMN,
    HOST_COLUMN,
    COLUMN(Contents, has_gpu, "1 if it has a GPU plane."),
    COLUMN(Contents, has_hlo, "1 if it holds HLO modules."),
    COLUMN(Contents, has_megascale,
           "1 if it names events of MegaScale's transfers between slices."),
    COLUMN(Contents, has_counters, "1 if a TPU recorded performance counters."),
};

const Table contents_table = {
    .name = "xprof_fact_contents",
    .doc = "One row per host: which optional kinds of data its file holds.",
    COLUMNS(columns),
    .rows = rows,
    .typical_rows = 2,
};

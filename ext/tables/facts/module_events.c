#include "tables/adapter/table.h"
#include "xspace/fact.h"
#include "xspace/scan.h"

typedef struct ModuleEvent {
  int64_t seq;
  Text plane;
  Text name;
  int64_t offset_ps;
  int64_t start_ps;
  int64_t duration_ps;
} ModuleEvent;

typedef ARRAY(ModuleEvent) ModuleEvents;

static bool add_line(ModuleEvents *events, const Line *line, Error *err) {
  Scan scan = {0};
  scan_line(&scan, line, NULL, err);
  bool ok = true;
  while (ok && scan_next(&scan)) {
    const ModuleEvent event = {.seq = (int64_t)events->count,
                               .plane = line->plane->name,
                               .name = line->plane->types[scan.event.type].name,
                               .offset_ps = scan.event.offset_ps,
                               .start_ps = scan.event.start_ps,
                               .duration_ps = scan.event.duration_ps};
    ok = array_push(events, event) || fail_no_memory(err);
  }
  return scan_finish(&scan) && ok;
}

static bool build(Profile *profile, void *fact, Error *err) {
  if (!planes_load(profile, PLANES_OF(PLANE_TPU), err)) return false;
  for (size_t i = 0; i < profile->plane_count; i++) {
    const Plane *plane = &profile->planes[i];
    const Line *line = plane->kind == PLANE_TPU ? plane_line(plane, "XLA Modules") : NULL;
    if (line && !add_line(fact, line, err)) return false;
  }
  return true;
}

static void destroy(void *fact) { array_free((ModuleEvents *)fact); }

static const Column columns[] = {
    RUN_COLUMN,
    HOST_COLUMN,
    COLUMN(ModuleEvent, seq, "Numbers the host's rows from 0, in file order."),
    COLUMN(ModuleEvent, plane, "The TensorCore's plane."),
    COLUMN(ModuleEvent, name, "The module, followed by its program id in parentheses."),
    COLUMN(ModuleEvent, offset_ps, "Its start as stored: from the origin of its line."),
    COLUMN(ModuleEvent, start_ps, "Its start on the host's axis."),
    COLUMN(ModuleEvent, duration_ps, "How long it ran."),
};

static bool rows(Profile *profile, Rows *out, Error *err) {
  static const FactKind kind = {sizeof(ModuleEvents), build, destroy};
  const ModuleEvents *events = fact_get(profile, &kind, err);
  if (events) *out = ROWS_OF(*events);
  return events;
}

const Table module_events_table = {
    .name = "xprof_fact_module_events",
    .doc = "One row per execution of a program on a TensorCore.",
    COLUMNS(columns),
    .rows = rows,
};

// SELECT e.name, s.value FROM xprof_events e JOIN xprof_stats s USING (event_id)
// WHERE s.name = 'correlation_id';
#include "tables/raw/event_walk.h"
#include "tables/raw/stat_value.h"

typedef enum Origin { FROM_PLANE, FROM_METADATA, FROM_EVENT, ORIGIN_COUNT } Origin;

static const char *const origin_names[] = {"plane", "metadata", "event"};

typedef struct StatRow {
  uint64_t event_offset;
  uint64_t plane_offset;
  const char *origin;
  Text name;
  Stat stat;

  EventWalk events;
  Origin list_origin;
  StatList list;  // What is left of the current plane's, type's or event's stats.
  bool wants[ORIGIN_COUNT];
  Text wanted_name;
  uint32_t wanted_index;  // Of that name in the current plane.
} StatRow;

static bool start(void *state, Host *host, const Filter *filter, Error *err) {
  (void)err;
  StatRow *row = state;
  event_walk_start(&row->events, host, filter, NULL);
  const Text origin = filter_text(filter, "origin");
  for (size_t i = 0; i < ORIGIN_COUNT; i++) {
    row->wants[i] = !origin.data || text_is(origin, origin_names[i]);
  }
  row->wants[FROM_PLANE] &= !row->events.event_offset;
  row->wanted_name = filter_text(filter, "name");
  row->list_origin = FROM_PLANE;
  row->list = (StatList){wire_over(NO_TEXT)};
  return true;
}

static bool enter_list(StatRow *row, Origin origin, StatList list) {
  row->list_origin = origin;
  row->origin = origin_names[origin];
  row->list = row->wants[origin] ? list : (StatList){wire_over(NO_TEXT)};
  row->event_offset = origin == FROM_PLANE ? 0 : row->events.scan.event.offset;
  return true;
}

static bool enter_next_plane(StatRow *row, Error *err) {
  row->events.on_line = false;
  while (line_walk_next_plane(&row->events.lines)) {
    Plane *plane = row->events.lines.plane;
    if (!plane_load(plane, err)) return false;
    row->plane_offset = plane->offset;
    row->wanted_index = row->wanted_name.data ? plane_stat_name(plane, row->wanted_name) : 0;
    if (row->wanted_index != NO_INDEX) return enter_list(row, FROM_PLANE, plane->stats);
  }
  return false;
}

static bool enter_next_list(StatRow *row, Error *err) {
  Scan *scan = &row->events.scan;
  if (row->list_origin == FROM_METADATA) return enter_list(row, FROM_EVENT, scan->event.stats);
  if (row->list_origin == FROM_EVENT && !scan_stats_ended(scan, row->list)) return false;
  const bool wants_events = row->wants[FROM_METADATA] || row->wants[FROM_EVENT];
  if (wants_events && event_walk_next_in_plane(&row->events, err)) {
    return enter_list(row, FROM_METADATA, scan->line->plane->types[scan->event.type].stats);
  }
  return err->code == ERROR_NONE && enter_next_plane(row, err);
}

static bool next(void *state, Error *err) {
  StatRow *row = state;
  do {
    const Plane *plane = row->events.lines.plane;
    for (uint32_t name; plane && stat_next(plane, &row->list, &name, &row->stat);) {
      if (row->wanted_name.data && name != row->wanted_index) continue;
      row->name = plane->stat_names[name];
      return true;
    }
  } while (enter_next_list(row, err));
  return false;
}

static void finish(void *state) { event_walk_finish(&((StatRow *)state)->events); }

static bool value(void *row, Cell *cell) {
  cell->value = stat_value(&((StatRow *)row)->stat);
  return true;
}

static bool type(void *row, Cell *cell) {
  static const char *const names[] = {
      [STAT_REAL] = "double", [STAT_UINT] = "uint64", [STAT_INT] = "int64",
      [STAT_TEXT] = "string", [STAT_BYTES] = "bytes",
  };
  cell->value = text_value(text_from(names[((StatRow *)row)->stat.kind]));
  return true;
}

static const Column columns[] = {
    ID_COLUMN("event_id", StatRow, event_offset, "Joins to xprof_events. NULL for a plane's stat.",
              .pushdown = PUSH_KEY),
    ID_COLUMN("plane_id", StatRow, plane_offset, "Joins to xprof_planes.", .pushdown = PUSH_COARSE),
    RUN_COLUMN,
    HOST_COLUMN,
    COLUMN(StatRow, origin,
           "'event', 'metadata' if the event inherits the stat from its type, or 'plane'.",
           .pushdown = PUSH_COARSE),
    COLUMN(StatRow, name, "The stat's name.", .pushdown = PUSH_FINE),
    COMPUTED_COLUMN("value", VALUE_NULL, value,
                    "An integer, real, text or blob, with references resolved. A uint64 above 2^63 "
                    "keeps its bits and so is negative: printf('%u', value) shows it. NULL for NaN "
                    "or no value."),
    COMPUTED_COLUMN("type", VALUE_TEXT, type,
                    "'int64', 'uint64', 'double', 'string' or 'bytes'; NULL if it has no value."),
};

const Table stats_table = {
    .name = "xprof_stats",
    .doc =
        "One row per stat of an event or a plane. A stat of an event's type has a row for each "
        "event of that type.",
    COLUMNS(columns),
    .stream = {sizeof(StatRow), start, next, finish},
    .typical_rows = 5e6,
};

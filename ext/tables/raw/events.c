// SELECT name, count(*), sum(self_ps) / 1e6 AS self_us FROM xprof_events
// WHERE plane = '/host:CPU' GROUP BY name ORDER BY self_us DESC;
#include "tables/raw/event_walk.h"
#include "tables/raw/stat_value.h"

typedef struct EventRow {
  EventWalk walk;
  StatMerger merger;
  // Of the current line.
  uint64_t line_offset;
  uint64_t plane_offset;
  Text plane;
  Text line;
} EventRow;

static bool start(void *state, Host *host, const Filter *filter, Error *err) {
  (void)err;
  EventRow *row = state;
  const EventWants wants = {
      .name = filter_text(filter, "name"),
      .display_name = filter_text(filter, "display_name"),
      .start_ps = filter_range(filter, "start_ps"),
      .end_ps = filter_range(filter, "end_ps"),
      .duration_ps = filter_range(filter, "duration_ps"),
  };
  event_walk_start(&row->walk, host, filter, &wants);
  row->line_offset = 0;
  return true;
}

static bool next(void *state, Error *err) {
  EventRow *row = state;
  while (!event_walk_next_in_plane(&row->walk, err)) {
    if (err->code != ERROR_NONE || !line_walk_next_plane(&row->walk.lines)) return false;
  }
  const Line *line = row->walk.scan.line;
  if (row->line_offset != line->offset) {
    row->line_offset = line->offset;
    row->plane_offset = line->plane->offset;
    row->plane = line->plane->name;
    row->line = line->name;
  }
  return true;
}

static bool next_at_hand(void *state) {
  EventWalk *walk = &((EventRow *)state)->walk;
  return walk->wants_all && !walk->listed && scan_next(&walk->scan);
}

static void finish(void *state) {
  EventRow *row = state;
  event_walk_finish(&row->walk);
  stat_merger_free(&row->merger);
}

static Scan *scan_of(void *row) { return &((EventRow *)row)->walk.scan; }

static const EventType *type_of(void *row) {
  const Scan *scan = scan_of(row);
  return &scan->line->plane->types[scan->event.type];
}

static bool name(void *row, Cell *cell) {
  cell->value = text_value(type_of(row)->name);
  return true;
}

static bool display_name(void *row, Cell *cell) {
  cell->value = text_value(type_of(row)->display_name);
  return true;
}

static bool end_ps(void *row, Cell *cell) {
  const Event *event = &scan_of(row)->event;
  cell->value = integer_value(event->start_ps + event->duration_ps);
  return true;
}

static bool self_ps(void *row, Cell *cell) {
  const Scan *scan = scan_of(row);
  const Nesting *nesting = line_nesting(scan->line, cell->err);
  if (!nesting) return false;
  cell->value = integer_value(scan->event.duration_ps - nesting->covered_ps[scan->event.index]);
  return true;
}

static bool depth(void *row, Cell *cell) {
  const Scan *scan = scan_of(row);
  const Nesting *nesting = line_nesting(scan->line, cell->err);
  if (nesting) cell->value = integer_value(nesting->depth[scan->event.index]);
  return nesting;
}

static bool parent_id(void *row, Cell *cell) {
  const Scan *scan = scan_of(row);
  const Nesting *nesting = line_nesting(scan->line, cell->err);
  if (!nesting) return false;
  const uint32_t parent = nesting->parent_plus_one[scan->event.index];
  uint64_t offset = 0;
  if (parent && !line_event_offset(scan->line, parent - 1, &offset, cell->err)) return false;
  cell->value = id_value(cell->host, offset);
  return true;
}

static bool stats(void *row, Cell *cell) {
  if (!event_stats_json(scan_of(row), &((EventRow *)row)->merger, cell->scratch)) return false;
  cell->value = text_value(buffer_text(cell->scratch));
  return true;
}

static bool metadata_id(void *row, Cell *cell) {
  cell->value = (Value){.type = VALUE_INTEGER, .integer = scan_of(row)->event.file_type_id};
  return true;
}

static const Column columns[] = {
    ID_COLUMN("event_id", EventRow, walk.scan.event.offset,
              "Identifies the event on this connection.", .pushdown = PUSH_KEY),
    ID_COLUMN("line_id", EventRow, line_offset, "Joins to xprof_lines.", .pushdown = PUSH_COARSE),
    ID_COLUMN("plane_id", EventRow, plane_offset, "Joins to xprof_planes.",
              .pushdown = PUSH_COARSE),
    RUN_COLUMN,
    HOST_COLUMN,
    COLUMN(EventRow, plane, "The plane's name.", .pushdown = PUSH_COARSE),
    COLUMN(EventRow, line, "The line's name.", .pushdown = PUSH_COARSE),
    COMPUTED_COLUMN("name", VALUE_TEXT, name, "The event's name. For a TPU op it is the HLO text.",
                    .pushdown = PUSH_FINE),
    COMPUTED_COLUMN("display_name", VALUE_TEXT, display_name,
                    "A shorter name, such as a TPU op's; often empty.", .pushdown = PUSH_FINE),
    COLUMN_AS("start_ps", EventRow, walk.scan.event.start_ps,
              "When it began, on its host's axis. Add `xprof_hosts.clock_offset_ps` to compare "
              "hosts.",
              .pushdown = PUSH_RANGE),
    COLUMN_AS("duration_ps", EventRow, walk.scan.event.duration_ps, "0 for an instant.",
              .pushdown = PUSH_RANGE),
    COMPUTED_COLUMN("self_ps", VALUE_INTEGER, self_ps,
                    "Its duration less the time that its children cover."),
    COMPUTED_COLUMN("depth", VALUE_INTEGER, depth, "How many ancestors it has."),
    COMPUTED_COLUMN("parent_id", VALUE_INTEGER, parent_id,
                    "The innermost event on its line that wholly contains it; NULL if none does.",
                    .pushdown = PUSH_KEY, .is_id = true),
    COMPUTED_COLUMN("stats", VALUE_TEXT, stats,
                    "Its stats and those of its type as a JSON object; its own win. Bytes are hex, "
                    "non-finite numbers are strings, and a uint64 above 2^63 is negative, as in "
                    "xprof_stats."),
    COMPUTED_COLUMN("end_ps", VALUE_INTEGER, end_ps, "`start_ps + duration_ps`.",
                    .pushdown = PUSH_RANGE),
    COLUMN_AS("num_occurrences", EventRow, walk.scan.event.occurrences,
              "For an aggregate, how many events it sums; else NULL. An aggregate starts at its "
              "line's timestamp and takes no part in nesting."),
    COMPUTED_COLUMN("metadata_id", VALUE_INTEGER, metadata_id,
                    "The id that the file gives its type, within its plane."),
};

const Table events_table = {
    .name = "xprof_events",
    .doc = "One row per event, exactly as the file has it, in file order.",
    COLUMNS(columns),
    .stream = {sizeof(EventRow), start, next, finish, next_at_hand},
};

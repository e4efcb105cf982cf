// SELECT plane, name, events FROM xprof_lines ORDER BY events DESC;
#include "tables/raw/line_walk.h"

typedef struct LineRow {
  LineWalk walk;
  Line line;
  uint64_t plane_offset;
  Text plane;
  uint64_t id_in_file;
  uint64_t display_id;
  bool derived;
} LineRow;

static bool start(void *state, Host *host, const Filter *filter, Error *err) {
  (void)err;
  line_walk_start(&((LineRow *)state)->walk, host, filter, "plane", "name");
  return true;
}

static bool next(void *state, Error *err) {
  LineRow *row = state;
  if (!line_walk_next(&row->walk, err)) return false;
  row->line = *row->walk.line;
  row->plane_offset = row->walk.plane->offset;
  row->plane = row->walk.plane->name;
  row->id_in_file = (uint64_t)row->line.file_id;
  row->display_id = (uint64_t)row->line.display_id;
  row->derived = line_is_derived(&row->line);
  return true;
}

static const Column columns[] = {
    ID_COLUMN("line_id", LineRow, line.offset, "Identifies the line on this connection.",
              .pushdown = PUSH_KEY),
    ID_COLUMN("plane_id", LineRow, plane_offset, "Joins to xprof_planes.", .pushdown = PUSH_COARSE),
    RUN_COLUMN,
    HOST_COLUMN,
    COLUMN(LineRow, plane, "The plane's name.", .pushdown = PUSH_COARSE),
    COLUMN_AS("name", LineRow, line.name, "Such as 'XLA Ops', or a thread's name. May be empty.",
              .pushdown = PUSH_FINE),
    COLUMN_AS("display_name", LineRow, line.display_name,
              "The name to show in its place; usually empty."),
    COLUMN_AS("timestamp_ns", LineRow, line.timestamp_ns,
              "The time that its events count from, as stored."),
    COLUMN_AS("duration_ps", LineRow, line.duration_ps, "As stored; many writers leave it 0."),
    COLUMN_AS("events", LineRow, line.event_count, "How many events it has."),
    COLUMN(LineRow, id_in_file, "The id that the file gives the line: a thread's or a stream's."),
    COLUMN(LineRow, display_id, "Lines that share it are drawn as one row. 0 if not set."),
    COLUMN(LineRow, derived,
           "1 if XProf's preprocessing added the line before the file was written. Its events "
           "repeat those of other lines."),
};

const Table lines_table = {
    .name = "xprof_lines",
    .doc = "One row per line of events: a host thread, a GPU stream, or a track of a TPU core.",
    COLUMNS(columns),
    .stream = {sizeof(LineRow), start, next, NULL},
    .typical_rows = 200,
};

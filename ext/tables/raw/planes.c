// SELECT name, lines FROM xprof_planes;
#include "tables/raw/line_walk.h"

typedef struct PlaneRow {
  LineWalk walk;
  uint64_t offset;
  Text name;
  int64_t bytes;
} PlaneRow;

static bool start(void *state, Host *host, const Filter *filter, Error *err) {
  (void)err;
  line_walk_start(&((PlaneRow *)state)->walk, host, filter, "name", "");
  return true;
}

static bool next(void *state, Error *err) {
  (void)err;
  PlaneRow *row = state;
  if (!line_walk_next_plane(&row->walk)) return false;
  const Plane *plane = row->walk.plane;
  row->offset = plane->offset;
  row->name = plane->name;
  row->bytes = (int64_t)(plane->extent.end - plane->extent.start);
  return true;
}

static bool id_in_file(void *row, Cell *cell) {
  Plane *plane = ((PlaneRow *)row)->walk.plane;
  if (!plane_load(plane, cell->err)) return false;
  cell->value = (Value){.type = VALUE_INTEGER, .integer = plane->file_id};
  return true;
}

static bool line_count(void *row, Cell *cell) {
  Plane *plane = ((PlaneRow *)row)->walk.plane;
  if (!plane_load(plane, cell->err)) return false;
  cell->value = integer_value((int64_t)plane->line_count);
  return true;
}

static const Column columns[] = {
    ID_COLUMN("plane_id", PlaneRow, offset, "Identifies the plane on this connection.",
              .pushdown = PUSH_KEY),
    RUN_COLUMN,
    HOST_COLUMN,
    COLUMN(PlaneRow, name, "Such as '/host:CPU' or '/device:TPU:0'.", .pushdown = PUSH_COARSE),
    COMPUTED_COLUMN("id_in_file", VALUE_INTEGER, id_in_file,
                    "The id that the file gives the plane. It need not be unique."),
    COMPUTED_COLUMN("lines", VALUE_INTEGER, line_count, "How many lines it has."),
    COLUMN(PlaneRow, bytes, "Its size in the file, before any compression."),
};

const Table planes_table = {
    .name = "xprof_planes",
    .doc =
        "One row per plane: a device, the host's threads, or metadata. Its stats are the rows of "
        "xprof_stats with origin 'plane'.",
    COLUMNS(columns),
    .stream = {sizeof(PlaneRow), start, next, NULL},
    .typical_rows = 20,
};

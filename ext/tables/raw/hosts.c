// SELECT host, bytes, clock_offset_ps / 1e9 AS late_ms FROM xprof_hosts;
#include "tables/adapter/table.h"
#include "tables/raw/run_clock.h"

typedef struct HostRow {
  int64_t host_index;
  const char *path;
  uint64_t bytes;
  Text hostname;

  bool pending;
  const Run *clocked_run;
  Clock run_clock;
} HostRow;

static bool start(void *state, Host *host, const Filter *filter, Error *err) {
  (void)filter;
  (void)err;
  HostRow *row = state;
  const Notes *hostnames = &host->profile->hostnames;
  row->host_index = (int64_t)host->index;
  row->path = host->path;
  row->bytes = host->bytes;
  row->hostname = hostnames->count ? hostnames->items[0] : NO_TEXT;
  row->pending = true;
  return true;
}

static bool next(void *state, Error *err) {
  (void)err;
  HostRow *row = state;
  const bool found = row->pending;
  row->pending = false;
  return found;
}

static bool start_unix_ns(void *state, Cell *cell) {
  (void)state;
  const Clock *clock = clock_of(cell->host->profile, cell->err);
  if (clock) cell->value = integer_value(clock->start_unix_ns);
  return clock;
}

static bool clock_offset_ps(void *state, Cell *cell) {
  HostRow *row = state;
  const Run *run = cell->host->run;
  if (row->clocked_run != run) {
    row->clocked_run = NULL;
    if (!run_clock(run, &row->run_clock, cell->err)) return false;
    row->clocked_run = run;
  }
  const Clock *clock = clock_of(cell->host->profile, cell->err);
  if (!clock) return false;
  cell->value =
      integer_value(picoseconds_between(row->run_clock.start_unix_ns, clock->start_unix_ns));
  return true;
}

static const Column columns[] = {
    RUN_COLUMN,
    HOST_COLUMN,
    COLUMN(HostRow, host_index, "Its rank in the run by name, from 0."),
    COLUMN(HostRow, path, "Its file's absolute path; '-' for standard input, and NULL for a BLOB."),
    COLUMN(HostRow, bytes, "The size of the file or BLOB."),
    COMPUTED_COLUMN("start_unix_ns", VALUE_INTEGER, start_unix_ns,
                    "The Unix time at which its `start_ps` is 0. NULL if the file does not tell."),
    COMPUTED_COLUMN("clock_offset_ps", VALUE_INTEGER, clock_offset_ps,
                    "Add it to the host's `start_ps` to get the time since the run's start, by the "
                    "hosts' wall clocks. NULL if the file does not tell."),
    COLUMN(HostRow, hostname, "The name that the profiler recorded for the machine, or NULL."),
};

const Table hosts_table = {
    .name = "xprof_hosts",
    .doc =
        "One row per host of each open run. A host is one file, and has its name without the "
        "suffix.",
    COLUMNS(columns),
    .stream = {sizeof(HostRow), start, next},
    .typical_rows = 1,
};

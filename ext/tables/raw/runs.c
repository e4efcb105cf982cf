// SELECT run, device_type, hosts, duration_ps / 1e12 AS seconds FROM xprof_runs;
#include "base/progress.h"
#include "facts/devices.h"
#include "tables/adapter/table.h"
#include "tables/raw/run_clock.h"

typedef struct RunRow {
  const char *path;
  int64_t hosts;
  const Run *run;
  bool pending;
} RunRow;

static bool start(void *state, Host *host, const Filter *filter, Error *err) {
  (void)filter;
  (void)err;
  const Run *run = host->run;
  *(RunRow *)state = (RunRow){run->path, (int64_t)run->host_count, run, .pending = true};
  return true;
}

static bool next(void *state, Error *err) {
  (void)err;
  RunRow *row = state;
  const bool found = row->pending;
  row->pending = false;
  return found;
}

// A coordinator with no accelerator of its own does not speak for the run.
static Profile *first_with_devices(const Run *run) {
  for (size_t i = 0; i < run->host_count; i++) {
    Profile *profile = run->hosts[i].profile;
    if (profile_has_plane(profile, PLANE_TPU) || profile_has_plane(profile, PLANE_GPU))
      return profile;
  }
  return run->hosts[0].profile;
}

static bool device_type(void *row, Cell *cell) {
  const Hardware *hardware = hardware_of(first_with_devices(((RunRow *)row)->run), cell->err);
  if (hardware) cell->value = text_value(hardware->device_type);
  return hardware;
}

static bool start_unix_ns(void *row, Cell *cell) {
  Clock clock;
  if (!run_clock(((RunRow *)row)->run, &clock, cell->err)) return false;
  cell->value = integer_value(clock.start_unix_ns);
  return true;
}

static bool survey_host(void *hosts, size_t index, Error *err) {
  return event_span_of(((Host *)hosts)[index].profile, err);
}

static bool duration_of_events(const Run *run, const Clock *clock, Cell *cell) {
  if (!parallel_for_hosts(run->host_count, survey_host, run->hosts, cell->err)) return false;
  int64_t first_ps = INT64_MAX;
  int64_t last_ps = INT64_MIN;
  for (size_t i = 0; i < run->host_count; i++) {
    const Clock *own = clock_of(run->hosts[i].profile, cell->err);
    const EventSpan *span = own ? event_span_of(run->hosts[i].profile, cell->err) : NULL;
    if (!span) return false;
    if (span->first_start_ps == NO_INT) continue;
    const int64_t offset_ps =
        max_int(picoseconds_between(clock->start_unix_ns, own->start_unix_ns), 0);
    first_ps = min_int(first_ps, span->first_start_ps + offset_ps);
    last_ps = max_int(last_ps, span->last_end_ps + offset_ps);
  }
  if (first_ps <= last_ps) cell->value = integer_value(last_ps - first_ps);
  return true;
}

static bool duration_ps(void *row, Cell *cell) {
  const Run *run = ((RunRow *)row)->run;
  Clock clock;
  if (!run_clock(run, &clock, cell->err)) return false;
  const int64_t recorded_ps = picoseconds_between(clock.start_unix_ns, clock.stop_unix_ns);
  if (recorded_ps <= 0) return duration_of_events(run, &clock, cell);
  cell->value = integer_value(recorded_ps);
  return true;
}

static const Column columns[] = {
    RUN_COLUMN,
    COLUMN(RunRow, path,
           "The absolute path of its folder, or of the file or pattern that was opened. NULL for a "
           "BLOB."),
    COLUMN(RunRow, hosts, "How many of its hosts are open."),
    COMPUTED_COLUMN("device_type", VALUE_TEXT, device_type,
                    "As XProf names it, such as 'TPU v6 Lite'; 'CPU' without an accelerator."),
    COMPUTED_COLUMN("start_unix_ns", VALUE_INTEGER, start_unix_ns,
                    "When its first host started to capture. NULL if no file tells."),
    COMPUTED_COLUMN(
        "duration_ps", VALUE_INTEGER, duration_ps,
        "From then until the last host stopped. If the files do not tell, from the first "
        "event to the end of the last; NULL without events."),
};

const Table runs_table = {
    .name = "xprof_runs",
    .doc =
        "One row per open run, in the order of their opening. A run is one capture, of one or more "
        "hosts.",
    COLUMNS(columns),
    .stream = {sizeof(RunRow), start, next},
    .scope = PER_RUN,
    .typical_rows = 1,
    .empty_without_runs = true,
};

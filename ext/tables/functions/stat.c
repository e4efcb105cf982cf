// SELECT name, xprof_stat(event_id, 'hlo_op') FROM xprof_events WHERE plane = '/device:GPU:0';
#include "tables/adapter/value.h"
#include "tables/raw/event_walk.h"
#include "tables/raw/stat_value.h"

// SQLite keeps this with the name argument for as long as that stays the same, so that successive
// events are read through one window.
enum { NAME_ARGUMENT = 1 };

typedef struct StatReader {
  Scan scan;
  Run *run;  // Retained: the scan points into it.
} StatReader;

static void reader_free(void *pointer) {
  StatReader *reader = pointer;
  (void)scan_finish(&reader->scan);
  if (reader->run) run_release(reader->run);
  free(reader);
}

static bool find_last(const Plane *plane, StatList *list, uint32_t wanted, Stat *found) {
  Stat stat;
  for (uint32_t name; stat_next(plane, list, &name, &stat);) {
    if (name == wanted) *found = stat;
  }
  return found->kind != STAT_ABSENT;
}

static bool read_stat(StatReader *reader, const Host *host, int64_t id, Text name, Stat *stat,
                      Error *err) {
  Scan *scan = &reader->scan;
  if (reader->run != host->run) {
    (void)scan_finish(scan);
    if (reader->run) run_release(reader->run);
    run_retain(reader->run = host->run);
  }
  bool found = false;
  if (!scan_to_offset(scan, host, (uint64_t)(id - host->id_base), &found, err)) return false;
  if (!found) return true;
  const Plane *plane = scan->line->plane;
  const uint32_t wanted = plane_stat_name(plane, name);
  if (wanted == NO_INDEX) return true;
  StatList own = scan->event.stats;
  StatList inherited = plane->types[scan->event.type].stats;
  if (!find_last(plane, &own, wanted, stat)) find_last(plane, &inherited, wanted, stat);
  return scan_stats_ended(scan, own);
}

static bool stat(const Call *call, Error *err) {
  Value id;
  Value name;
  if (!value_from_sql(call->arguments[0], &id) ||
      !value_from_sql(call->arguments[NAME_ARGUMENT], &name)) {
    return fail_no_memory(err);
  }
  id = value_as_number(id);
  if (id.type == VALUE_NULL || name.type == VALUE_NULL) return true;
  if (id.type != VALUE_INTEGER || name.type != VALUE_TEXT) {
    return fail(err, ERROR_USAGE, "usage: xprof_stat(event_id, 'name')");
  }
  const Host *host = connection_host_of_id(call->connection, id.integer);
  if (!host) return true;

  StatReader *kept = sqlite3_get_auxdata(call->context, NAME_ARGUMENT);
  StatReader *reader = kept ? kept : calloc(1, sizeof *reader);
  if (!reader) return fail_no_memory(err);
  Stat found = {0};
  const bool ok = read_stat(reader, host, id.integer, name.text, &found, err);
  if (ok) result_value(call->context, stat_value(&found));
  if (!kept) sqlite3_set_auxdata(call->context, NAME_ARGUMENT, reader, reader_free);
  return ok;
}

const Function stat_function = {
    .name = "xprof_stat",
    .signature = "xprof_stat(event_id, name)",
    .doc =
        "The value of one stat of an event: its own, else that of its type, else NULL. Much "
        "faster than reading it from `xprof_events.stats`.",
    .min_arguments = 2,
    .max_arguments = 2,
    .call = stat,
};

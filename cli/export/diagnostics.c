#include "export/diagnostics.h"

#include "facts/diagnostics/attendance.h"
#include "source/folders.h"

#define IS_LOST "host NOT IN (SELECT host FROM xprof_hosts WHERE run = %Q)"

bool export_add_diagnostics(sqlite3 *db, const char *run, const Report *report, Error *err) {
  bool ok = !report->failed || fail_no_memory(err);
  for (size_t i = 0; ok && i < report->list.count; i++) {
    const Diagnostic *row = &report->list.items[i];
    ok = sql_execute(db, err,
                     "INSERT INTO xprof_diagnostics(run, host, severity, code, message, advice)"
                     " VALUES (%Q, %Q, %Q, %Q, '%.*q', '%.*q')",
                     run, row->host, severity_name(row->severity), row->code,
                     TEXT_ARGS(row->message), TEXT_ARGS(row->advice));
  }
  return ok;
}

static bool list_hosts(sqlite3 *db, const char *run, Attendance *attendance, Arena *arena,
                       Error *err) {
  sqlite3_stmt *hosts = sql_prepare(
      db, err,
      "SELECT 0, host FROM xprof_hosts WHERE run = %Q UNION"
      " SELECT 1, host FROM xprof_diagnostics WHERE run = %Q AND " IS_LOST " ORDER BY 2",
      run, run, run);
  while (hosts && !err->code && sql_step(hosts, err)) {
    const Attendee host = {string_in(arena, sql_text(hosts, 1)), sqlite3_column_int(hosts, 0)};
    if (!host.name || !array_push(&attendance->hosts, host)) (void)fail_no_memory(err);
  }
  return sql_finish(hosts, err);
}

static bool count_devices(sqlite3 *db, const char *run, Attendance *attendance, Error *err) {
  return sql_integer(db, &attendance->captured_devices, err,
                     "SELECT count(*) FROM xprof_fact_active_devices"
                     " WHERE run = %Q AND device NOT GLOB '* SparseCore*'",
                     run) &&
         sql_integer(db, &attendance->expected_devices, err,
                     "SELECT max(max(coalesce(program_devices, 0), coalesce(group_size, 0)))"
                     " FROM xprof_fact_collective_totals WHERE run = %Q",
                     run);
}

// Within each severity come the lost hosts, then the run, then the other hosts.
static bool sort_diagnostics(sqlite3 *db, const char *run, Error *err) {
  int64_t last = 0;
  return sql_integer(db, &last, err, "SELECT max(rowid) FROM xprof_diagnostics") &&
         sql_execute(db, err,
                     "INSERT INTO xprof_diagnostics SELECT * FROM xprof_diagnostics WHERE run = %Q"
                     " ORDER BY severity <> 'error', severity <> 'warning',"
                     "  CASE WHEN host IS NULL THEN 1 WHEN " IS_LOST
                     " THEN 0 ELSE 2 END, host, rowid;"
                     "DELETE FROM xprof_diagnostics WHERE run = %Q AND rowid <= %lld",
                     run, run, run, (long long)last);
}

bool export_review_diagnostics(sqlite3 *db, const char *run, bool has_chosen_hosts, Error *err) {
  Attendance attendance = {.has_chosen_hosts = has_chosen_hosts};
  Arena names = {0};
  Report report = {0};
  // What a part said about the other hosts does not hold for the whole.
  const bool ok =
      sql_execute(db, err, "DELETE FROM xprof_diagnostics WHERE run = %Q AND host IS NULL", run) &&
      list_hosts(db, run, &attendance, &names, err) && count_devices(db, run, &attendance, err) &&
      check_attendance(&attendance, &report, err) &&
      export_add_diagnostics(db, run, &report, err) && sort_diagnostics(db, run, err);
  array_free(&attendance.hosts);
  arena_free(&names);
  report_free(&report);
  return ok;
}

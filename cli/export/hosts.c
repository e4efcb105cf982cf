#include "export/hosts.h"

#include "base/number.h"
#include "export/diagnostics.h"

bool export_check_hosts(sqlite3 *db, const char *run, const OpenOptions *options, Error *err) {
  for (size_t i = 0; i < options->hosts.count; i++) {
    const char *host = options->hosts.items[i];
    int64_t exists = 0;
    if (!sql_integer(db, &exists, err,
                     "SELECT 1 FROM xprof_hosts WHERE run = %Q AND (host = %Q OR host GLOB %Q)",
                     run, host, host))
      return false;
    if (exists) continue;
    error_set(err, ERROR_NOT_FOUND, "run %s has no host called '%s'", run, host);
    error_advise(err, "`xprof-sql hosts PATH` lists them.");
    return false;
  }
  return true;
}

// ?1 is the run. Each statement does in SQL what the extension's xprof_runs or xprof_hosts does.
static const char *const recount_steps[] = {
    // Merging left a row for each part. Parts that were single files have their folder in common.
    "UPDATE xprof_runs SET path = rtrim(rtrim(path, replace(path, '/', '')), '/')"
    " WHERE run = ?1 AND (SELECT count(DISTINCT path) FROM xprof_runs WHERE run = ?1) > 1",
    "DELETE FROM xprof_runs"
    " WHERE run = ?1 AND rowid > (SELECT min(rowid) FROM xprof_runs WHERE run = ?1)",

    "UPDATE xprof_runs SET"
    "  (hosts, start_unix_ns) ="
    "    (SELECT count(*), min(start_unix_ns) FROM xprof_hosts WHERE run = ?1),"
    "  device_type = (SELECT device_type FROM xprof_fact_hardware WHERE run = ?1"
    "                 ORDER BY platform = 'CPU', host)"
    " WHERE run = ?1",

    "UPDATE xprof_hosts SET host_index = ranked.host_index, clock_offset_ps ="
    "  iif(typeof(ranked.offset_ps) = 'integer', ranked.offset_ps, NULL)"
    " FROM (SELECT rowid AS id, row_number() OVER (ORDER BY host) - 1 AS host_index,"
    "         (start_unix_ns - min(start_unix_ns) OVER ()) * 1000 AS offset_ps"
    "       FROM xprof_hosts WHERE run = ?1) AS ranked"
    " WHERE xprof_hosts.rowid = ranked.id",

    "UPDATE xprof_runs SET duration_ps = ("
    "  SELECT iif(typeof(recorded_ps) = 'integer' AND recorded_ps > 0, recorded_ps, events_ps)"
    "  FROM (SELECT (max(stop_unix_ns) - min(hosts.start_unix_ns)) * 1000 AS recorded_ps,"
    "          max(last_end_ps + coalesce(clock_offset_ps, 0)) -"
    "            min(first_start_ps + coalesce(clock_offset_ps, 0)) AS events_ps"
    "        FROM xprof_fact_captures JOIN xprof_hosts AS hosts USING (run, host) WHERE run = ?1))"
    " WHERE run = ?1",
};

static bool check_hosts_differ(sqlite3 *db, const char *run, Error *err) {
  sqlite3_stmt *twice = sql_prepare(
      db, err, "SELECT host FROM xprof_hosts WHERE run = %Q GROUP BY host HAVING count(*) > 1",
      run);
  if (twice && sql_step(twice, err)) {
    error_set(err, ERROR_USAGE, "two of the paths have a host called '%s'", sql_string(twice, 0));
    error_advise(err, "--merge is for different hosts of one capture.");
  }
  return sql_finish(twice, err);
}

bool export_recount_hosts(sqlite3 *db, const char *run, const OpenOptions *options, Error *err) {
  bool ok = check_hosts_differ(db, run, err);
  for (size_t i = 0; ok && i < COUNT_OF(recount_steps); i++) {
    sqlite3_stmt *step = sql_prepare(db, err, "%s", recount_steps[i]);
    if (step && sqlite3_bind_text(step, 1, run, -1, SQLITE_STATIC) == SQLITE_OK)
      sql_step(step, err);
    ok = sql_finish(step, err);
  }
  return ok && export_review_diagnostics(db, run, options->hosts.count, err);
}

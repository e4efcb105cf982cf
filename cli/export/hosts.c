#include "export/hosts.h"

bool export_check_hosts(sqlite3 *db, const char *run, const OpenOptions *options, Error *err) {
  for (size_t i = 0; i < options->hosts.count; i++) {
    const char *host = options->hosts.items[i];
    int64_t exists = 0;
    if (!sql_integer(db, &exists, err, "SELECT 1 FROM xprof_hosts WHERE run = %Q AND host = %Q",
                     run, host))
      return false;
    if (exists) continue;
    error_set(err, ERROR_NOT_FOUND, "run %s has no host called '%s'", run, host);
    error_advise(err, "`xprof-sql hosts PATH` lists them.");
    return false;
  }
  return true;
}

bool export_recount_hosts(sqlite3 *db, const char *run, Error *err) {
  return sql_execute(db, err,
                     "UPDATE xprof_runs SET hosts = (SELECT count(*) FROM xprof_hosts WHERE run = "
                     "%Q) WHERE run = %Q",
                     run, run);
}

// What a run says about its hosts together, which changes when hosts are merged or left out.
#pragma once

#include "profiles.h"

// Fails if a host that the options ask for is not among the run's.
bool export_check_hosts(sqlite3 *db, const char *run, const OpenOptions *options, Error *err);

// Makes the run's rows in xprof_runs, xprof_hosts and xprof_diagnostics what opening its hosts
// together would give.
bool export_recount_hosts(sqlite3 *db, const char *run, const OpenOptions *options, Error *err);

// The diagnostics of a run whose hosts came into an export apart.
#pragma once

#include "facts/diagnostics/report.h"
#include "sql.h"

bool export_add_diagnostics(sqlite3 *db, const char *run, const Report *report, Error *err);

// Makes the run's rows in xprof_diagnostics what opening its hosts together would give. A host
// that has a row there and none in xprof_hosts counts as one that could not be read.
bool export_review_diagnostics(sqlite3 *db, const char *run, bool has_chosen_hosts, Error *err);

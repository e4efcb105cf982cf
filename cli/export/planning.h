// Which views can run on an export, and the indexes that they need.
#pragma once

#include "sql.h"

// Creates the indexes, tells the planner what to expect of them, and adds the names of the public
// views that can run to `runnable`, with a space after each.
bool export_plan_views(sqlite3 *db, Buffer *runnable, Error *err);

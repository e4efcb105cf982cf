// The indexes of an export.
#pragma once

#include "sql.h"

// Indexes the tables for the views, and tells the planner what to expect of them.
bool export_index_tables(sqlite3 *db, Error *err);

// The views of an export.
#pragma once

#include "sql.h"

// Stores this build's views, but for those that need a table or function that the export lacks,
// and the indexes that they need. Does nothing if neither the build nor the schema has changed.
bool export_store_views(sqlite3 *db, Error *err);

// A connection on which the runs of some paths, profiles or exports, can be queried.
#pragma once

#include "profiles.h"

typedef struct Database {
  sqlite3 *db;
  bool is_export;  // It has stored tables and views, and not the extension.
  Names runs;      // Their names, in the order of the paths.
} Database;

// With no paths, it has the extension and no runs. Close it even if this fails.
bool database_open(Database *database, const char *const *paths, size_t count,
                   const OpenOptions *options, Error *err);
void database_close(Database *database);

// As sql_prepare, after creating the views that the statement needs.
sqlite3_stmt *database_prepare(Database *database, Error *err, const char *format, ...);

// As database_prepare for the first statement of `*sql`, which moves past it. NULL with no error
// when no statement is left.
sqlite3_stmt *database_prepare_next(Database *database, const char **sql, Error *err);

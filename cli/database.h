// A connection on which the runs of some paths, profiles or exports, can be queried.
#pragma once

#include "arguments.h"
#include "sql.h"

// clang-format off
#define OPEN_OPTIONS {"salvage", NULL, "read what is whole in a file that was cut short"}
#define HOST_OPTION {"host", "NAME", "only this host; may be repeated"}
// clang-format on

// Which runs of an export count, unless its path ends in #RUN.
typedef enum RunChoice {
  ALL_RUNS,
  NEWEST_RUN,  // Every path then gives exactly one run.
} RunChoice;

typedef struct OpenOptions {
  RunChoice choice;
  const char *name;  // For the run, in place of its folder's name.
  bool salvage;
  ARRAY(const char *) hosts;  // All if empty.
} OpenOptions;

typedef struct Database {
  sqlite3 *db;
  bool is_export;      // It has stored tables and views, and not the extension.
  ARRAY(char *) runs;  // Their names, in the order of the paths.
} Database;

// Reads OPEN_OPTIONS and HOST_OPTION. The caller frees `options->hosts`.
bool open_options_read(OpenOptions *options, const Arguments *arguments, Error *err);

// With no paths, it has the extension and no runs. Close it even if this fails.
bool database_open(Database *database, const char *const *paths, size_t count,
                   const OpenOptions *options, Error *err);
void database_close(Database *database);

// As sql_prepare, after creating the views that the statement needs.
sqlite3_stmt *database_prepare(Database *database, Error *err, const char *format, ...);

// As database_prepare for the first statement of `*sql`, which moves past it. NULL with no error
// when no statement is left.
sqlite3_stmt *database_prepare_next(Database *database, const char **sql, Error *err);

// Adds the options as xprof_open takes them.
void add_open_options_json(Buffer *json, const OpenOptions *options);

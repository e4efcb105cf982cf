// The tables of an export. They follow from what the build has, and are only
// ever added to, so that an export made by any version can be brought up to date.
#pragma once

#include "profiles.h"

// One row per run: when and by which version it was exported, and the largest id that it uses.
#define EXPORT_LOG "xprof_exported_runs"

// Adds the names of the extension's tables that an export holds.
bool export_list_live_tables(bool events, Names *tables, Error *err);

// Adds the names of an export's tables that have rows by run, other than EXPORT_LOG.
bool export_list_stored_tables(sqlite3 *db, Names *tables, Error *err);

// Whether a column holds ids of planes, lines or events.
bool export_column_is_id(const char *table, const char *column);

// Gives `table` every column of the query `rows`, creating it if need be.
bool export_extend_table(sqlite3 *db, const char *table, sqlite3_stmt *rows, Error *err);

// Creates or extends every table that this build exports.
bool export_create_tables(sqlite3 *db, bool events, Error *err);

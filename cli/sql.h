// Thin helpers over SQLite that report failures as an Error. The `format` arguments are
// sqlite3_mprintf's: %Q makes a string of a value, and "%w" a name.
#pragma once

#include <sqlite3.h>
#include <stdarg.h>

#include "base/buffer.h"

// Always false. Takes the connection's last error.
bool sql_fail(sqlite3 *db, Error *err);

sqlite3_stmt *sql_prepare(sqlite3 *db, Error *err, const char *format, ...);

// Moves to the next row. False at the end, and on failure, which sets `err->code`.
bool sql_step(sqlite3_stmt *statement, Error *err);

// Finalizes the statement, which may be NULL, and says whether all went well so far.
//   sqlite3_stmt *rows = sql_prepare(db, err, "...");
//   while (rows && sql_step(rows, err)) ...
//   return sql_finish(rows, err);
bool sql_finish(sqlite3_stmt *statement, const Error *err);

bool sql_execute(sqlite3 *db, Error *err, const char *format, ...);

// The first value of a query; 0 if it has no row.
bool sql_integer(sqlite3 *db, int64_t *value, Error *err, const char *format, ...);

// Valid until the next step. NO_TEXT for NULL.
Text sql_text(sqlite3_stmt *statement, int column);

// Likewise, but NUL-terminated, and empty for NULL.
const char *sql_string(sqlite3_stmt *statement, int column);

void sql_add(Buffer *sql, const char *format, ...);

#include "sql.h"

static ErrorCode code_of(int status) {
  switch (status) {
    case SQLITE_NOMEM:
      return ERROR_NO_MEMORY;
    case SQLITE_INTERRUPT:
      return ERROR_INTERRUPTED;
    case SQLITE_ERROR:
      return ERROR_USAGE;
    default:
      return ERROR_UNREADABLE;
  }
}

// The errno behind an error of input or output, or 0. Only on Unix is SQLite's number an errno.
static int errno_of(sqlite3 *db, int status) {
  const bool is_from_system = status == SQLITE_CANTOPEN || status == SQLITE_IOERR;
  const bool is_unix = text_starts_with(text_from(sqlite3_vfs_find(NULL)->zName), "unix");
  return is_from_system && is_unix ? sqlite3_system_errno(db) : 0;
}

bool sql_fail(sqlite3 *db, Error *err) {
  const int status = sqlite3_errcode(db);
  const int reason = errno_of(db, status);
  if (reason) return fail(err, ERROR_UNREADABLE, "%s: %s", sqlite3_errmsg(db), strerror(reason));
  Text message = text_from(sqlite3_errmsg(db));
  if (text_starts_with(message, "xprof: ")) message = text_skip(message, strlen("xprof: "));
  // The extension writes "CAUSE [CODE]; ADVICE".
  const size_t code_end = text_find(message, "]; ");
  const Text cause = code_end == NOT_FOUND ? message : text_head(message, code_end + 1);
  error_set(err, code_of(status), "%.*s", (int)cause.size, cause.data);
  error_advise(err, "%s", text_skip(message, cause.size + strlen("; ")).data);
  return false;
}

static sqlite3_stmt *prepare(sqlite3 *db, Error *err, const char *format, va_list args) {
  char *sql = sqlite3_vmprintf(format, args);
  sqlite3_stmt *statement = NULL;
  if (!sql)
    (void)fail_no_memory(err);
  else if (sqlite3_prepare_v2(db, sql, -1, &statement, NULL) != SQLITE_OK)
    sql_fail(db, err);
  sqlite3_free(sql);
  return statement;
}

sqlite3_stmt *sql_prepare(sqlite3 *db, Error *err, const char *format, ...) {
  va_list args;
  va_start(args, format);
  sqlite3_stmt *statement = prepare(db, err, format, args);
  va_end(args);
  return statement;
}

bool sql_step(sqlite3_stmt *statement, Error *err) {
  const int status = sqlite3_step(statement);
  if (status != SQLITE_ROW && status != SQLITE_DONE) sql_fail(sqlite3_db_handle(statement), err);
  return status == SQLITE_ROW;
}

bool sql_finish(sqlite3_stmt *statement, const Error *err) {
  sqlite3_finalize(statement);
  return err->code == ERROR_NONE;
}

bool sql_execute(sqlite3 *db, Error *err, const char *format, ...) {
  va_list args;
  va_start(args, format);
  char *sql = sqlite3_vmprintf(format, args);
  va_end(args);
  if (!sql) return fail_no_memory(err);
  const bool ok = sqlite3_exec(db, sql, NULL, NULL, NULL) == SQLITE_OK || sql_fail(db, err);
  sqlite3_free(sql);
  return ok;
}

bool sql_integer(sqlite3 *db, int64_t *value, Error *err, const char *format, ...) {
  va_list args;
  va_start(args, format);
  sqlite3_stmt *row = prepare(db, err, format, args);
  va_end(args);
  *value = row && sql_step(row, err) ? sqlite3_column_int64(row, 0) : 0;
  return sql_finish(row, err);
}

Text sql_text(sqlite3_stmt *statement, int column) {
  const char *data = (const char *)sqlite3_column_text(statement, column);
  return (Text){data, data ? (size_t)sqlite3_column_bytes(statement, column) : 0};
}

const char *sql_string(sqlite3_stmt *statement, int column) {
  const char *string = sql_text(statement, column).data;
  return string ? string : "";
}

void sql_add(Buffer *sql, const char *format, ...) {
  va_list args;
  va_start(args, format);
  char *text = sqlite3_vmprintf(format, args);
  va_end(args);
  sql->failed |= !text;
  buffer_add_string(sql, text);
  sqlite3_free(text);
}

#include "tables/adapter/module.h"

#include "base/inlining.h"
#include "tables/adapter/auto_index.h"
#include "tables/adapter/guard.h"
#include "tables/adapter/value.h"

// What SQLite holds for a registered table or function.
typedef struct Binding {
  Connection *connection;
  const Table *table;
  const Function *function;
} Binding;

typedef struct VirtualTable {
  sqlite3_vtab base;
  Binding binding;
  // Here and not in the cursor, which SQLite opens anew for each row of a correlated subquery.
  AutoIndex *auto_indexes;
  size_t open_cursors;
} VirtualTable;

typedef struct Cursor {
  sqlite3_vtab_cursor base;
  Reader *reader;
  IndexWalk indexed;
  InterruptWatch watch;
  int64_t rowid;  // NO_INT until asked for.
  IntMap rows_identified;
} Cursor;

static int table_connect(sqlite3 *db, void *context, int count, const char *const *arguments,
                         sqlite3_vtab **out, char **message) {
  (void)count, (void)arguments, (void)message;
  const Binding *binding = context;
  const Table *table = binding->table;
  sqlite3_str *schema = sqlite3_str_new(db);
  for (size_t i = 0; i < table->column_count; i++) {
    const Column *column = &table->columns[i];
    sqlite3_str_appendf(schema, "%s\"%w\" %s%s", i ? ", " : "CREATE TABLE x(", column->name,
                        column_type_name(column),
                        column->storage == STORED_ARGUMENT ? " HIDDEN" : "");
  }
  sqlite3_str_appendall(schema, ")");
  char *sql = sqlite3_str_finish(schema);
  const int status = sql ? sqlite3_declare_vtab(db, sql) : SQLITE_NOMEM;
  sqlite3_free(sql);
  if (status != SQLITE_OK) return status;
  sqlite3_vtab_config(db, table->opens_files ? SQLITE_VTAB_DIRECTONLY : SQLITE_VTAB_INNOCUOUS);

  VirtualTable *self = calloc(1, sizeof *self);
  if (!self) return SQLITE_NOMEM;
  self->binding = *binding;
  *out = &self->base;
  return SQLITE_OK;
}

static int table_disconnect(sqlite3_vtab *table) {
  free(table);
  return SQLITE_OK;
}

static int table_best_index(sqlite3_vtab *table, sqlite3_index_info *info) {
  return plan_choose(((VirtualTable *)table)->binding.table, info);
}

static int cursor_open(sqlite3_vtab *base, sqlite3_vtab_cursor **out) {
  VirtualTable *table = (VirtualTable *)base;
  Cursor *cursor = calloc(1, sizeof *cursor);
  if (!cursor) return SQLITE_NOMEM;
  cursor->reader = reader_new(table->binding.table, table->binding.connection);
  if (!cursor->reader) {
    free(cursor);
    return SQLITE_NOMEM;
  }
  cursor->watch.db = table->binding.connection->db;
  table->open_cursors++;
  *out = &cursor->base;
  return SQLITE_OK;
}

static int cursor_close(sqlite3_vtab_cursor *base) {
  VirtualTable *table = (VirtualTable *)base->pVtab;
  if (--table->open_cursors == 0) auto_indexes_free(&table->auto_indexes);
  Cursor *cursor = (Cursor *)base;
  reader_free(cursor->reader);
  int_map_free(&cursor->rows_identified);
  free(cursor);
  return SQLITE_OK;
}

static int report(Cursor *cursor) {
  const Error *err = &cursor->reader->error;
  sqlite3_vtab *table = cursor->base.pVtab;
  cursor->reader->row = NULL;
  sqlite3_free(table->zErrMsg);
  table->zErrMsg = error_status(err) == SQLITE_ERROR ? error_message(err) : NULL;
  return error_status(err);
}

static int cursor_filter(sqlite3_vtab_cursor *base, int number, const char *plan, int count,
                         sqlite3_value **values) {
  (void)number;
  Cursor *cursor = (Cursor *)base;
  VirtualTable *table = (VirtualTable *)base->pVtab;
  Reader *reader = cursor->reader;
  Filter *filter = &reader->filter;
  error_clear(&reader->error);
  cursor->indexed.index = NULL;
  cursor->rowid = NO_INT;
  int_map_free(&cursor->rows_identified);

  const Interrupt outer = interrupt_watch_begin(&cursor->watch);
  bool ok = plan_apply(filter, plan, count, values, &reader->error);
  if (ok && !filter->table->rows) {
    ok = auto_index_look_up(&table->auto_indexes, plan, filter, &cursor->indexed, &reader->error);
  }
  ok = ok && (cursor->indexed.index || reader_start(reader));
  interrupt_swap(outer);
  return ok ? SQLITE_OK : report(cursor);
}

static OUT_OF_LINE int read_next(Cursor *cursor) {
  const Interrupt outer = interrupt_watch_begin(&cursor->watch);
  const bool ok = reader_next(cursor->reader);
  interrupt_swap(outer);
  return ok ? SQLITE_OK : report(cursor);
}

static int cursor_next(sqlite3_vtab_cursor *base) {
  Cursor *cursor = (Cursor *)base;
  cursor->rowid = NO_INT;
  if (cursor->indexed.index) {
    index_walk_next(&cursor->indexed);
    return SQLITE_OK;
  }
  const Reader *reader = cursor->reader;
  bool (*next_at_hand)(void *) = reader->filter.table->stream.next_at_hand;
  return next_at_hand && next_at_hand(reader->state) ? SQLITE_OK : read_next(cursor);
}

static int cursor_eof(sqlite3_vtab_cursor *base) {
  const Cursor *cursor = (Cursor *)base;
  return cursor->indexed.index ? cursor->indexed.row == NO_INDEX : !cursor->reader->row;
}

static bool cursor_value(Cursor *cursor, size_t index, Value *out) {
  if (cursor->indexed.index) {
    *out = index_walk_value(&cursor->indexed, index);
    return true;
  }
  Reader *reader = cursor->reader;
  const Column *column = &reader->filter.table->columns[index];
  if (!column->compute) return reader_value(reader, column, out);
  const Interrupt outer = interrupt_watch_begin(&cursor->watch);
  const bool ok = reader_value(reader, column, out);
  interrupt_swap(outer);
  return ok;
}

static OUT_OF_LINE int result_column(Cursor *cursor, sqlite3_context *context, size_t index) {
  Value value;
  if (!cursor_value(cursor, index, &value)) return report(cursor);
  result_value(context, value);
  return SQLITE_OK;
}

static int cursor_column(sqlite3_vtab_cursor *base, sqlite3_context *context, int index) {
  Cursor *cursor = (Cursor *)base;
  const Reader *reader = cursor->reader;
  const Column *column = &reader->filter.table->columns[index];
  if (cursor->indexed.index || !result_plain_column(context, column, reader->row, reader->host))
    return result_column(cursor, context, (size_t)index);
  return SQLITE_OK;
}

// SQLite answers `a = 1 OR b = 2` with two passes, and drops repeats by rowid. So a row needs the
// same one under any filter: a hash of its values, and of how many rows like it came before.
static bool identify_row(Cursor *cursor) {
  const Filter *filter = &cursor->reader->filter;
  uint64_t hash = 0;
  for (size_t i = 0; i < filter->table->column_count; i++) {
    Value value;
    if (!filter_uses_column(filter, i)) continue;
    if (!cursor_value(cursor, i, &value)) return false;
    hash = value_hash(value, hash + value.type);
    if (value.type == VALUE_TEXT) hash ^= hash_int(hash_text(value.text));
  }
  const uint32_t earlier = int_map_get(&cursor->rows_identified, hash) + 1;
  cursor->rowid = (int64_t)(hash_int(hash_int(hash) + earlier) >> 1);
  return int_map_put(&cursor->rows_identified, hash, earlier) ||
         fail_no_memory(&cursor->reader->error);
}

static int cursor_rowid(sqlite3_vtab_cursor *base, sqlite3_int64 *rowid) {
  Cursor *cursor = (Cursor *)base;
  if (cursor->rowid == NO_INT && !identify_row(cursor)) return report(cursor);
  *rowid = cursor->rowid;
  return SQLITE_OK;
}

static const sqlite3_module module = {
    .xConnect = table_connect,
    .xBestIndex = table_best_index,
    .xDisconnect = table_disconnect,
    .xOpen = cursor_open,
    .xClose = cursor_close,
    .xFilter = cursor_filter,
    .xNext = cursor_next,
    .xEof = cursor_eof,
    .xColumn = cursor_column,
    .xRowid = cursor_rowid,
};

static Binding *bind(Binding value) {
  Binding *binding = malloc(sizeof *binding);
  if (!binding) return NULL;
  *binding = value;
  value.connection->references++;
  return binding;
}

static void unbind(void *binding) {
  connection_release(((Binding *)binding)->connection);
  free(binding);
}

int table_register(Connection *connection, const Table *table) {
  Binding *binding = bind((Binding){.connection = connection, .table = table});
  if (!binding) return SQLITE_NOMEM;
  return sqlite3_create_module_v2(connection->db, table->name, &module, binding, unbind);
}

static void function_call(sqlite3_context *context, int count, sqlite3_value **arguments) {
  const Binding *binding = sqlite3_user_data(context);
  const Function *function = binding->function;
  const Call call = {binding->connection, context, count, arguments};
  InterruptWatch watch = {.db = binding->connection->db};
  Error err;
  error_clear(&err);

  const Interrupt outer = interrupt_watch_begin(&watch);
  const bool ok = count >= function->min_arguments && count <= function->max_arguments
                      ? function->call(&call, &err)
                      : fail(&err, ERROR_USAGE, "usage: %s", function->signature);
  interrupt_swap(outer);
  if (ok) return;

  char *message = error_message(&err);
  if (!message || err.code == ERROR_NO_MEMORY) {
    sqlite3_result_error_nomem(context);
  } else {
    sqlite3_result_error(context, message, -1);
    sqlite3_result_error_code(context, error_status(&err));
  }
  sqlite3_free(message);
}

int function_register(Connection *connection, const Function *function) {
  Binding *binding = bind((Binding){.connection = connection, .function = function});
  if (!binding) return SQLITE_NOMEM;
  const int flags = SQLITE_UTF8 | (function->direct_only ? SQLITE_DIRECTONLY : SQLITE_INNOCUOUS);
  return sqlite3_create_function_v2(connection->db, function->name, -1, flags, binding,
                                    function_call, NULL, NULL, unbind);
}

#include "export/schema.h"

#include "export/file.h"
#include "relation.h"

// The facts, and the few other small tables that views read.
static bool is_always_exported(Text name) {
  static const char *const others[] = {
      "xprof_runs",        "xprof_hosts",           "xprof_diagnostics",
      "xprof_hlo_modules", "xprof_hlo_allocations", "xprof_hlo_buffers",
      "xprof_hlo_heap",    "xprof_hlo_op_parts",
  };
  for (size_t i = 0; i < COUNT_OF(others); i++)
    if (text_is(name, others[i])) return true;
  return text_starts_with(name, "xprof_fact_");
}

static bool has_rows_by_run(const Table *table) {
  const Relation relation = {.table = table};
  return relation_column(&relation, TEXT_OF("run")).data &&
         table->columns[table->column_count - 1].storage != STORED_ARGUMENT;
}

bool export_list_live_tables(bool events, Names *tables, Error *err) {
  for (const Table *const *table = all_tables; *table; table++) {
    const Text name = text_from((*table)->name);
    if (has_rows_by_run(*table) && (events || is_always_exported(name)) &&
        !names_add(tables, name, err))
      return false;
  }
  return true;
}

static bool list_names(sqlite3 *db, const char *sql, Names *names, Error *err) {
  sqlite3_stmt *rows = sql_prepare(db, err, "%s", sql);
  while (rows && sql_step(rows, err) && names_add(names, sql_text(rows, 0), err)) continue;
  return sql_finish(rows, err);
}

bool export_list_stored_tables(sqlite3 *db, Names *tables, Error *err) {
  return list_names(db,
                    "SELECT name FROM sqlite_master AS t"
                    " WHERE type = 'table' AND name GLOB 'xprof_*' AND name <> '" EXPORT_LOG
                    "'"
                    " AND EXISTS (SELECT 1 FROM pragma_table_info(t.name) WHERE name = 'run')",
                    tables, err);
}

bool export_column_is_id(const char *table, const char *column) {
  Relation known;
  if (!table_find(text_from(table), &known)) return false;
  for (size_t i = 0; i < known.table->column_count; i++)
    if (strcmp(known.table->columns[i].name, column) == 0)
      return known.table->columns[i].storage == STORED_OFFSET;
  return false;
}

static bool has_column(sqlite3 *db, const char *table, const char *column) {
  return sqlite3_table_column_metadata(db, "main", table, column, NULL, NULL, NULL, NULL, NULL) ==
         SQLITE_OK;
}

// The type may come from another file, so it is not pasted into SQL unseen.
static void add_column(Buffer *sql, sqlite3_stmt *rows, int column) {
  static const char *const types[] = {"INTEGER", "REAL", "TEXT", "BLOB"};
  sql_add(sql, "\"%w\"", sqlite3_column_name(rows, column));
  for (size_t i = 0; i < COUNT_OF(types); i++)
    if (text_is(text_from(sqlite3_column_decltype(rows, column)), types[i]))
      sql_add(sql, " %s", types[i]);
}

bool export_extend_table(sqlite3 *db, const char *table, sqlite3_stmt *rows, Error *err) {
  const bool is_new = !export_has_table(db, table);
  Buffer sql = {0};
  if (is_new) sql_add(&sql, "CREATE TABLE \"%w\"(", table);
  for (int i = 0; i < sqlite3_column_count(rows); i++) {
    if (is_new)
      buffer_add_string(&sql, i ? ",\n  " : "\n  ");
    else if (has_column(db, table, sqlite3_column_name(rows, i)))
      continue;
    else
      sql_add(&sql, "; ALTER TABLE \"%w\" ADD COLUMN ", table);
    add_column(&sql, rows, i);
  }
  if (is_new) {
    // Replacing a run then takes the same time however many others there are.
    sql_add(&sql, "\n); CREATE INDEX \"%w(run)\" ON \"%w\"(run)", table, table);
  }
  const bool ok =
      sql.failed ? fail_no_memory(err) : !sql.size || sql_execute(db, err, "%s", sql.data);
  buffer_free(&sql);
  return ok;
}

bool export_create_tables(sqlite3 *db, bool events, Error *err) {
  sqlite3 *live = NULL;
  Names tables = {0};
  bool ok = connect_to_extension(&live, err) && export_list_live_tables(events, &tables, err);
  for (size_t i = 0; ok && i < tables.count; i++) {
    sqlite3_stmt *rows = sql_prepare(live, err, "SELECT * FROM %s", tables.items[i]);
    if (rows) export_extend_table(db, tables.items[i], rows, err);
    ok = sql_finish(rows, err);
  }
  names_free(&tables);
  sqlite3_close(live);
  return ok && sql_execute(db, err,
                           "CREATE TABLE IF NOT EXISTS " EXPORT_LOG
                           "(run TEXT PRIMARY KEY,"
                           " exported_unix_s INTEGER, version TEXT, last_id INTEGER)");
}

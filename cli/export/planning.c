// The views are prepared over stand-ins for the export's tables, which offer any look-up and name
// it in the query plan. A view that cannot be prepared there needs something that the export lacks.
//
// The planner is then told to expect a long history, whatever the export holds now. So a view has
// the same plan on one run as on a thousand, and adding a run needs no ANALYZE.
#include "export/planning.h"

#include "base/map.h"
#include "export/file.h"
#include "relation.h"
#include "tables/views/views.h"

enum { EXPECTED_RUNS = 1000, EXPECTED_ROWS = 10000 };

#define LOOK_UP_MARK "look-up "

typedef struct StandIn {
  sqlite3_vtab base;
  const Table *table;
} StandIn;

static double expected_rows(const Table *table) {
  return EXPECTED_RUNS * (table->typical_rows > 0 ? table->typical_rows : EXPECTED_ROWS);
}

// How many of `rows` are expected to have one value in a column. Guessing low for few rows would
// make a further column look useless.
static double narrow(double rows, Text column) {
  if (text_is(column, "run")) return fmax(1, rows / EXPECTED_RUNS);
  return fmax(1, rows / (rows <= 100 ? 4 : text_is(column, "host") ? 10 : 100));
}

static int connect_stand_in(sqlite3 *db, void *table, int count, const char *const *arguments,
                            sqlite3_vtab **out, char **message) {
  (void)count;
  (void)arguments;
  (void)message;
  Buffer sql = {0};
  for (ColumnWalk column = {0}; relation_next_column(&(Relation){.table = table}, &column);)
    sql_add(&sql, "%s\"%.*w\" %s", sql.size ? ", " : "CREATE TABLE x(", TEXT_ARGS(column.name),
            column_type_name(&((const Table *)table)->columns[column.index - 1]));
  buffer_add_char(&sql, ')');
  const int status = sql.failed ? SQLITE_NOMEM : sqlite3_declare_vtab(db, sql.data);
  buffer_free(&sql);
  if (status != SQLITE_OK) return status;
  StandIn *stand_in = calloc(1, sizeof *stand_in);
  if (!stand_in) return SQLITE_NOMEM;
  stand_in->table = table;
  *out = &stand_in->base;
  return SQLITE_OK;
}

static int disconnect_stand_in(sqlite3_vtab *stand_in) {
  free(stand_in);
  return SQLITE_OK;
}

static bool is_equality(int op) {
  return op == SQLITE_INDEX_CONSTRAINT_EQ || op == SQLITE_INDEX_CONSTRAINT_IS;
}

// Claims a constraint that fixes the column, if there is one.
static bool claim(sqlite3_index_info *info, size_t column, int *claimed) {
  for (int i = 0; i < info->nConstraint; i++) {
    const struct sqlite3_index_constraint *constraint = &info->aConstraint[i];
    if (!constraint->usable || constraint->iColumn != (int)column || !is_equality(constraint->op))
      continue;
    info->aConstraintUsage[i].argvIndex = ++*claimed;
    return true;
  }
  return false;
}

// The plan is "TABLE(COLUMN,COLUMN)", which becomes the index's name.
static int plan_look_up(sqlite3_vtab *stand_in, sqlite3_index_info *info) {
  const Table *table = ((StandIn *)stand_in)->table;
  sqlite3_str *plan = sqlite3_str_new(NULL);
  sqlite3_str_appendf(plan, LOOK_UP_MARK "%s", table->name);
  double rows = expected_rows(table);
  int claimed = 0;
  for (size_t i = 0; i < table->column_count; i++) {
    if (!claim(info, i, &claimed)) continue;
    sqlite3_str_appendf(plan, "%c%s", claimed == 1 ? '(' : ',', table->columns[i].name);
    rows = narrow(rows, text_from(table->columns[i].name));
  }
  if (claimed) sqlite3_str_appendchar(plan, 1, ')');
  info->idxStr = sqlite3_str_finish(plan);
  info->needToFreeIdxStr = true;
  info->estimatedRows = (sqlite3_int64)rows;
  info->estimatedCost = rows + 1.0 / (1 + claimed);
  return info->idxStr ? SQLITE_OK : SQLITE_NOMEM;
}

static bool connect_to_stand_ins(sqlite3 *export, sqlite3 **db, Error *err) {
  static const sqlite3_module module = {
      .xConnect = connect_stand_in, .xBestIndex = plan_look_up, .xDisconnect = disconnect_stand_in};
  if (sqlite3_open(":memory:", db) != SQLITE_OK) return sql_fail(*db, err);
  for (const Table *const *table = all_tables; *table; table++)
    if (export_has_table(export, (*table)->name) &&
        sqlite3_create_module(*db, (*table)->name, &module, (void *)*table) != SQLITE_OK)
      return sql_fail(*db, err);
  return views_create_all(*db, "main", err);
}

// `name` is "TABLE(COLUMN,COLUMN)", of names that are the extension's own.
static bool create_index(sqlite3 *db, Text name, Error *err) {
  const Text table = text_head(name, text_find_char(name, '('));
  const Text keys = text_skip(text_head(name, name.size - 1), table.size + 1);
  Relation relation;
  if (!keys.size || !table_find(table, &relation)) return true;

  Buffer columns = {0};
  Buffer statistics = {0};
  double rows = expected_rows(relation.table);
  sql_add(&statistics, "%.0f", rows);
  int key_bytes = 2;
  for (Text rest = keys, key; text_split(&rest, ',', &key);) {
    if (key_bytes < 1024) key_bytes *= 4;
    rows = narrow(rows, key);
    sql_add(&columns, "%s\"%.*w\"", columns.size ? ", " : "", TEXT_ARGS(key));
    sql_add(&statistics, " %.0f", rows);
  }
  // Rows should come in the order of the extension's tables, which an index keeps only if all its
  // columns are fixed. So none serves to sort, and the planner is told that longer ones cost more.
  sql_add(&statistics, " unordered sz=%d", key_bytes);
  const bool ok =
      columns.failed || statistics.failed
          ? fail_no_memory(err)
          : sql_execute(db, err,
                        "CREATE INDEX IF NOT EXISTS \"%.*w\" ON %s(%s);"
                        "DELETE FROM sqlite_stat1 WHERE idx = %.*Q;"
                        "INSERT INTO sqlite_stat1 VALUES (%Q, %.*Q, %Q)",
                        TEXT_ARGS(name), relation.table->name, columns.data, TEXT_ARGS(name),
                        relation.table->name, TEXT_ARGS(name), statistics.data);
  buffer_free(&columns);
  buffer_free(&statistics);
  return ok;
}

// Adds each shorter look-up too: another version of SQLite may join in another order.
static bool add_look_up(Interner *look_ups, Text look_up, Error *err) {
  Buffer name = {0};
  bool ok = true;
  for (Text open = text_head(look_up, look_up.size - 1); ok && text_contains(open, ",");
       open = text_head(open, text_find_last_char(open, ','))) {
    buffer_clear(&name);
    buffer_add(&name, open);
    buffer_add_char(&name, ')');
    ok = !name.failed && interner_add(look_ups, buffer_text(&name)) != NO_INDEX;
  }
  buffer_free(&name);
  return ok || fail_no_memory(err);
}

static bool plan_view(sqlite3 *stand_ins, const View *view, Interner *look_ups, Buffer *runnable,
                      Error *err) {
  enum { DETAIL = 3 };
  sqlite3_stmt *plan =
      sql_prepare(stand_ins, err, "EXPLAIN QUERY PLAN SELECT * FROM %.*s%s", TEXT_ARGS(view->name),
                  view_has_column(view, "run") ? " WHERE run = ?" : "");
  if (plan) buffer_printf(runnable, "%.*s ", TEXT_ARGS(view->name));
  if (err->code == ERROR_USAGE) error_clear(err);
  while (plan && !err->code && sql_step(plan, err)) {
    // An index that does not start with the run would make a query for one run visit all.
    const Text after_mark = text_after_last(sql_text(plan, DETAIL), LOOK_UP_MARK);
    const Text look_up = text_head(after_mark, text_find_char(after_mark, ' '));
    if (text_contains(look_up, "(run,")) add_look_up(look_ups, look_up, err);
  }
  return sql_finish(plan, err);
}

// Every table is read by run, and those of --events are joined by id.
static bool add_basic_look_ups(sqlite3 *db, Interner *look_ups, Error *err) {
  Buffer name = {0};
  bool ok = true;
  for (const Table *const *table = all_tables; ok && *table; table++) {
    for (size_t i = 0; ok && export_has_table(db, (*table)->name) && i < (*table)->column_count;
         i++) {
      const Column *column = &(*table)->columns[i];
      const bool is_key = column->storage == STORED_OFFSET && column->pushdown == PUSH_KEY;
      if (!is_key && strcmp(column->name, "run") != 0) continue;
      buffer_clear(&name);
      buffer_printf(&name, "%s(%s)", (*table)->name, column->name);
      ok = !name.failed && interner_add(look_ups, buffer_text(&name)) != NO_INDEX;
    }
  }
  buffer_free(&name);
  return ok || fail_no_memory(err);
}

bool export_plan_views(sqlite3 *db, Buffer *runnable, Error *err) {
  sqlite3 *stand_ins = NULL;
  Views views = {0};
  Interner look_ups = {0};
  bool ok = views_list(&views, err) && connect_to_stand_ins(db, &stand_ins, err) &&
            add_basic_look_ups(db, &look_ups, err);
  for (size_t i = 0; ok && i < views.count; i++)
    ok = !views.items[i].alias.data ||
         plan_view(stand_ins, &views.items[i], &look_ups, runnable, err);

  // Analyzing the schema table creates sqlite_stat1, and later makes SQLite read it again.
  ok = ok && sql_execute(db, err, "ANALYZE sqlite_master");
  for (size_t i = 0; ok && i < look_ups.keys.count; i++)
    ok = create_index(db, look_ups.keys.items[i], err);
  ok = ok && sql_execute(db, err, "ANALYZE sqlite_master");
  interner_free(&look_ups);
  array_free(&views);
  sqlite3_close(stand_ins);
  return ok;
}

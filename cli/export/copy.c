#include "export/copy.h"

#include <stdatomic.h>

#include "base/map.h"
#include "export/schema.h"
#include "messages.h"
#include "os.h"
#include "relation.h"

enum { ROWS_BETWEEN_PROGRESS = 4096 };

static atomic_bool is_stopping;
static sqlite3 *_Atomic being_read;

static void stop(void) {
  is_stopping = true;
  sqlite3 *db = being_read;
  if (db) sqlite3_interrupt(db);
}

void copy_stop_on_request(void) { os_on_stop(stop); }

typedef enum Role { PLAIN, RUN_NAME, ID } Role;

typedef struct TableCopy {
  RunCopy *run;
  const char *table;
  sqlite3_stmt *rows;
  sqlite3_stmt *insert;
  Role *roles;              // One for each column.
  int host_column;          // -1 if rows do not belong to hosts.
  int program_column;       // -1 if they do not belong to the run's programs.
  Interner known_programs;  // Those that an earlier host of the run brought.
} TableCopy;

static bool prepare_insert(TableCopy *copy, Error *err) {
  const int count = sqlite3_column_count(copy->rows);
  copy->roles = alloc_zeroed((size_t)count, sizeof *copy->roles);
  if (!copy->roles) return fail_no_memory(err);
  Relation known;
  const bool lists_programs = table_find(text_from(copy->table), &known) &&
                              known.table->scope == PER_RUN &&
                              relation_column(&known, TEXT_OF("program_id")).data;
  Buffer sql = {0};
  sql_add(&sql, "INSERT INTO \"%w\"", copy->table);
  for (int i = 0; i < count; i++) {
    const char *column = sqlite3_column_name(copy->rows, i);
    sql_add(&sql, "%s\"%w\"", i ? ", " : "(", column);
    if (!column) continue;
    if (strcmp(column, "run") == 0) copy->roles[i] = RUN_NAME;
    if (!lists_programs && strcmp(column, "host") == 0) copy->host_column = i;
    if (lists_programs && strcmp(column, "program_id") == 0) copy->program_column = i;
    if (export_column_is_id(copy->table, column)) copy->roles[i] = ID;
  }
  for (int i = 0; i < count; i++) buffer_add_string(&sql, i ? ", ?" : ") VALUES (?");
  if (sql.failed)
    (void)fail_no_memory(err);
  else
    copy->insert = sql_prepare(copy->run->to, err, "%s)", sql.data);
  buffer_free(&sql);
  return copy->insert;
}

// A run lists each program once, though every host that ran it brings it along.
static bool list_known_programs(TableCopy *copy, Error *err) {
  if (copy->program_column < 0) return true;
  sqlite3_stmt *ids =
      sql_prepare(copy->run->to, err, "SELECT DISTINCT program_id FROM \"%w\" WHERE run = %Q",
                  copy->table, copy->run->name);
  while (ids && !err->code && sql_step(ids, err))
    if (interner_add(&copy->known_programs, sql_text(ids, 0)) == NO_INDEX)
      (void)fail_no_memory(err);
  return sql_finish(ids, err);
}

static bool is_among_hosts(Text host, const OpenOptions *options) {
  for (size_t i = 0; i < options->hosts.count; i++) {
    const char *wanted = options->hosts.items[i];
    if (text_is(host, wanted) || sqlite3_strglob(wanted, host.data) == 0) return true;
  }
  return false;
}

static bool is_wanted(const TableCopy *copy) {
  if (copy->known_programs.keys.count)
    return interner_find(&copy->known_programs, sql_text(copy->rows, copy->program_column)) ==
           NO_INDEX;
  const bool is_filtered = copy->run->hosts && copy->host_column >= 0;
  const Text host = is_filtered ? sql_text(copy->rows, copy->host_column) : NO_TEXT;
  return !host.data || is_among_hosts(host, copy->run->hosts);
}

static int bind_column(TableCopy *copy, int column) {
  RunCopy *run = copy->run;
  sqlite3_value *value = sqlite3_column_value(copy->rows, column);
  if (copy->roles[column] == RUN_NAME)
    return sqlite3_bind_text(copy->insert, column + 1, run->name, -1, SQLITE_STATIC);
  if (copy->roles[column] == PLAIN || sqlite3_column_type(copy->rows, column) != SQLITE_INTEGER)
    return sqlite3_bind_value(copy->insert, column + 1, value);
  const int64_t id = sqlite3_column_int64(copy->rows, column) + run->id_shift;
  if (id > run->last_id) run->last_id = id;
  return sqlite3_bind_int64(copy->insert, column + 1, id);
}

static bool insert_row(TableCopy *copy, Error *err) {
  for (int column = 0; column < sqlite3_column_count(copy->rows); column++)
    if (bind_column(copy, column) != SQLITE_OK) return sql_fail(copy->run->to, err);
  sql_step(copy->insert, err);
  sqlite3_reset(copy->insert);
  return !err->code;
}

// The writer takes ERROR_UNREADABLE for trouble with its own file.
static bool fail_to_read(const RunCopy *run, Error *err) {
  if (err->code == ERROR_UNREADABLE) err->code = ERROR_CORRUPT;
  if (run->from_label) error_locate(err, "%s", run->from_label);
  return false;
}

static bool copy_rows(TableCopy *copy, Error *err) {
  for (size_t count = 0; !is_stopping; count++) {
    if (count % ROWS_BETWEEN_PROGRESS == 0)
      progress_show("%s: %s%s, %zu rows", copy->run->name, copy->run->stage, copy->table, count);
    if (!sql_step(copy->rows, err)) return !err->code || fail_to_read(copy->run, err);
    if (is_wanted(copy) && !insert_row(copy, err)) return false;
  }
  return fail(err, ERROR_INTERRUPTED, "interrupted");
}

bool copy_table(RunCopy *copy, const char *table, Error *err) {
  TableCopy table_copy = {.run = copy, .table = table, .host_column = -1, .program_column = -1};
  table_copy.rows =
      sql_prepare(copy->from, err, "SELECT * FROM \"%w\" WHERE run = %Q", table, copy->run);
  if (!table_copy.rows) return fail_to_read(copy, err);
  being_read = copy->from;
  const bool ok = export_extend_table(copy->to, table, table_copy.rows, err) &&
                  prepare_insert(&table_copy, err) && list_known_programs(&table_copy, err) &&
                  copy_rows(&table_copy, err);
  being_read = NULL;
  sqlite3_finalize(table_copy.rows);
  sqlite3_finalize(table_copy.insert);
  free(table_copy.roles);
  interner_free(&table_copy.known_programs);
  return ok;
}

#include "faults/support/client.h"

#include <stdio.h>
#include <stdlib.h>

#include "support/unit.h"

static int deny_all(void *context, int action, const char *a, const char *b, const char *schema,
                    const char *view) {
  (void)context, (void)action, (void)a, (void)b, (void)schema, (void)view;
  return SQLITE_DENY;
}

sqlite3 *client_connect_bare(void) {
  sqlite3 *db = NULL;
  CHECK_INT(sqlite3_open(":memory:", &db), SQLITE_OK);
  // SQLite's small allocations then come from malloc too.
  sqlite3_db_config(db, SQLITE_DBCONFIG_LOOKASIDE, NULL, 0, 0);
  sqlite3_enable_load_extension(db, true);
  return db;
}

sqlite3 *client_connect(void) {
  sqlite3 *db = client_connect_bare();
  sqlite3_set_authorizer(db, deny_all, NULL);
  CHECK_INT(sqlite3_load_extension(db, EXTENSION, NULL, NULL), SQLITE_OK);
  sqlite3_set_authorizer(db, NULL, NULL);
  return db;
}

sqlite3 *client_open(const char *path) {
  sqlite3 *db = client_connect();
  if (!path) return db;
  char sql[256];
  sqlite3_snprintf(sizeof sql, sql, "SELECT xprof_open(%Q, 'run')", path);
  const Answer opened = client_ask(db, sql);
  CHECK_STRING(opened.message, "");
  return db;
}

// FNV-1a.
static void add_bytes(Answer *answer, const void *bytes, size_t size) {
  for (size_t i = 0; i < size; i++) {
    answer->digest = (answer->digest ^ ((const uint8_t *)bytes)[i]) * 0x100000001b3U;
  }
}

// Converts nothing, so that it allocates nothing.
static void add_column(Answer *answer, sqlite3_stmt *row, int column) {
  const int type = sqlite3_column_type(row, column);
  add_bytes(answer, &type, sizeof type);
  if (type == SQLITE_INTEGER) {
    add_bytes(answer, &(int64_t){sqlite3_column_int64(row, column)}, sizeof(int64_t));
  } else if (type == SQLITE_FLOAT) {
    add_bytes(answer, &(double){sqlite3_column_double(row, column)}, sizeof(double));
  } else {
    const void *bytes = sqlite3_column_blob(row, column);
    add_bytes(answer, bytes, (size_t)sqlite3_column_bytes(row, column));
  }
}

static void set_status(Answer *answer, sqlite3 *db, int status) {
  answer->status = status == SQLITE_DONE ? SQLITE_OK : status;
  if (answer->status == SQLITE_OK || status == SQLITE_ROW) return;
  (void)snprintf(answer->message, sizeof answer->message, "%s", sqlite3_errmsg(db));
}

void client_read(sqlite3_stmt *statement, size_t limit, Answer *answer) {
  int status = SQLITE_ROW;
  for (; limit && (status = sqlite3_step(statement)) == SQLITE_ROW; limit--) {
    answer->rows++;
    for (int i = 0; i < sqlite3_column_count(statement); i++) add_column(answer, statement, i);
  }
  set_status(answer, sqlite3_db_handle(statement), status);
}

Answer client_ask(sqlite3 *db, const char *sql) {
  Answer answer = {0};
  while (*sql && answer.status == SQLITE_OK) {
    sqlite3_stmt *statement = NULL;
    set_status(&answer, db, sqlite3_prepare_v2(db, sql, -1, &statement, &sql));
    if (statement) client_read(statement, SIZE_MAX, &answer);
    sqlite3_finalize(statement);
  }
  return answer;
}

bool answers_agree(const Answer *a, const Answer *b) {
  return a->status == SQLITE_OK && b->status == SQLITE_OK && a->rows == b->rows &&
         a->digest == b->digest;
}

#define EACH_MODULE " FROM xprof_hlo_modules WHERE problem IS NULL"

static const char *const functions_and_plans[] = {
    "SELECT xprof_hlo_text(run, program_id, 'long_txt', true)" EACH_MODULE,
    "SELECT xprof_hlo_text(run, program_id, 'short_txt')" EACH_MODULE,
    "SELECT xprof_hlo_text(run, program_id, 'pbtxt')" EACH_MODULE,
    "SELECT xprof_hlo_text(run, program_id, 'json')" EACH_MODULE,
    "SELECT xprof_hlo_dot(run, program_id)" EACH_MODULE,
    "SELECT xprof_hlo_dot(run, program_id, op) FROM xprof_hlo_instructions LIMIT 1",
    "SELECT xprof_stat(event_id, 'step_num') FROM xprof_events",
    "SELECT * FROM xprof_events WHERE name = 'train' OR start_ps BETWEEN 1e7 AND 2e7",
    "SELECT * FROM xprof_lines CROSS JOIN xprof_planes USING (plane_id)",
    "SELECT s.* FROM xprof_events CROSS JOIN xprof_stats AS s USING (event_id) LIMIT 20",
    "SELECT b.op FROM xprof_hlo_instructions CROSS JOIN xprof_hlo_instructions AS b USING (shape)"
    " LIMIT 50",
};

static const char *queries[MAX_QUERIES + 1];
static size_t query_count;

static int add_query(void *context, int count, char **values, char **names) {
  (void)context, (void)count, (void)names;
  if (query_count == MAX_QUERIES) return SQLITE_FULL;
  queries[query_count++] = strdup(values[0]);
  return SQLITE_OK;
}

const char *const *client_queries(void) {
  if (query_count) return queries;
  memcpy((void *)queries, (const void *)functions_and_plans, sizeof functions_and_plans);
  query_count = sizeof functions_and_plans / sizeof *functions_and_plans;
  sqlite3 *db = client_connect();
  const char *tables =
      "SELECT DISTINCT 'SELECT * FROM ' || name FROM xprof_schema"
      " WHERE kind = 'table' AND signature IS NULL AND name != 'xprof_schema'";
  CHECK_INT(sqlite3_exec(db, tables, add_query, NULL, NULL), SQLITE_OK);
  CHECK_INT(sqlite3_close(db), SQLITE_OK);
  return queries;
}

void client_use_threads(const char *count) { CHECK_INT(setenv("XPROF_THREADS", count, true), 0); }

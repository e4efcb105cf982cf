#include "driver.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/array.h"
#include "tables/adapter/extension.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static sqlite3 *db;
static sqlite3_stmt *open_run;
static ARRAY(sqlite3_stmt *) queries;

static _Noreturn void give_up(const char *sql) {
  (void)fprintf(stderr, "%s\n  %s\n", sql, sqlite3_errmsg(db));
  abort();
}

static sqlite3_stmt *prepare(const char *sql) {
  sqlite3_stmt *statement = NULL;
  if (sqlite3_prepare_v2(db, sql, -1, &statement, NULL) != SQLITE_OK) give_up(sql);
  return statement;
}

static void connect(const char *list) {
  // Spares the large block that each temporary table would start with, which is slow under ASan.
  sqlite3_config(SQLITE_CONFIG_PAGECACHE, NULL, 0, 0);
  sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);
  sqlite3_auto_extension((void (*)(void))sqlite3_xprof_init);
  if (sqlite3_open(":memory:", &db) != SQLITE_OK) give_up("open");
  open_run = prepare("SELECT xprof_open(?, 'fuzz', '{\"salvage\": true}')");
  sqlite3_stmt *rows = prepare(list);
  while (sqlite3_step(rows) == SQLITE_ROW) {
    if (!array_push(&queries, prepare((const char *)sqlite3_column_text(rows, 0)))) abort();
  }
  if (sqlite3_finalize(rows) != SQLITE_OK || queries.count == 0) give_up(list);
}

// A refusal is ours. SQLite's own sum() and abs() refuse times near 2^63, and that is fine too.
static bool run(sqlite3_stmt *statement) {
  while (sqlite3_step(statement) == SQLITE_ROW) continue;
  if (sqlite3_reset(statement) == SQLITE_OK) return true;
  const Text message = text_from(sqlite3_errmsg(db));
  if (text_starts_with(message, "xprof: ") || text_is(message, "integer overflow")) return false;
  give_up(sqlite3_sql(statement));
}

void fuzz_profile(Text bytes, const char *list) {
  if (!db) connect(list);
  sqlite3_bind_blob64(open_run, 1, bytes.data ? bytes.data : "", bytes.size, SQLITE_STATIC);
  if (!run(open_run)) return;
  for (size_t i = 0; i < queries.count; i++) run(queries.items[i]);
  if (sqlite3_exec(db, "SELECT xprof_close('fuzz')", NULL, NULL, NULL) != SQLITE_OK)
    give_up("close");
}

void move_message(Buffer *out, uint32_t tag, Buffer *message) {
  put_message(out, tag, message);
  buffer_free(message);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  fuzz_one((Text){(const char *)data, size});
  return 0;
}

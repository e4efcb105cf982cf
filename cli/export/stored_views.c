#include "export/stored_views.h"

#include <zlib.h>

#include "export/indexes.h"
#include "tables/views/catalog.h"
#include "tables/views/views.h"

// Holds the checksum of the build's SQL and the export's schema when the views were last stored.
#define STAMP "xprof__views_checksum"

static uLong add_to_checksum(uLong checksum, Text text) {
  return text.size ? crc32(checksum, (const Bytef *)text.data, (uInt)text.size) : checksum;
}

static bool compute_checksum(sqlite3 *db, int64_t *checksum, Error *err) {
  uLong sum = 0;
  for (const SqlFile *file = sql_files; file->path; file++)
    sum = add_to_checksum(sum, text_from(file->text));
  sqlite3_stmt *schema = sql_prepare(db, err, "SELECT sql FROM sqlite_master ORDER BY name");
  while (schema && sql_step(schema, err)) sum = add_to_checksum(sum, sql_text(schema, 0));
  *checksum = (int64_t)sum;
  return sql_finish(schema, err);
}

// Only SQLite knows whether all that a view names is there.
static bool can_run(sqlite3 *db, const View *view, Error *err) {
  Error problem = {0};
  sqlite3_stmt *rows = sql_prepare(db, &problem, "SELECT * FROM %.*s", TEXT_ARGS(view->name));
  if (sql_finish(rows, &problem)) return true;
  if (problem.code != ERROR_USAGE) *err = problem;
  return false;
}

// What has the alias's name may be the user's own.
static bool drop_view(sqlite3 *db, const View *view, Error *err) {
  int64_t has_alias = 0;
  return sql_integer(db, &has_alias, err,
                     "SELECT 1 FROM sqlite_master WHERE name = %.*Q AND sql GLOB '* AS SELECT [*] "
                     "FROM %.*q'",
                     TEXT_ARGS(view->alias), TEXT_ARGS(view->name)) &&
         (!has_alias || sql_execute(db, err, "DROP VIEW %.*s", TEXT_ARGS(view->alias))) &&
         sql_execute(db, err, "DROP VIEW %.*s", TEXT_ARGS(view->name));
}

static bool store_views_that_run(sqlite3 *db, Error *err) {
  Views views = {0};
  bool ok = views_list(&views, err) && views_create_all(db, "main", err);
  for (size_t i = 0; ok && i < views.count; i++)
    ok = can_run(db, &views.items[i], err) || (!err->code && drop_view(db, &views.items[i], err));
  array_free(&views);
  return ok;
}

bool export_store_views(sqlite3 *db, Error *err) {
  int64_t checksum = 0;
  int64_t is_current = 0;
  if (!sql_execute(db, err, "CREATE TABLE IF NOT EXISTS " STAMP "(checksum INTEGER)") ||
      !compute_checksum(db, &checksum, err) ||
      !sql_integer(db, &is_current, err, "SELECT checksum = %lld FROM " STAMP, (long long)checksum))
    return false;
  return is_current ||
         (store_views_that_run(db, err) && export_index_tables(db, err) &&
          compute_checksum(db, &checksum, err) &&
          sql_execute(db, err, "REPLACE INTO " STAMP "(rowid, checksum) VALUES (1, %lld)",
                      (long long)checksum));
}

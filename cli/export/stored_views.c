#include "export/stored_views.h"

#include <zlib.h>

#include "export/planning.h"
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

static bool store_views_that_run(sqlite3 *db, Error *err) {
  Buffer names = {0};
  const bool ok = export_plan_views(db, &names, err) && (!names.failed || fail_no_memory(err)) &&
                  views_store_needed(db, buffer_text(&names).data, err);
  buffer_free(&names);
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
         (store_views_that_run(db, err) && compute_checksum(db, &checksum, err) &&
          sql_execute(db, err, "REPLACE INTO " STAMP "(rowid, checksum) VALUES (1, %lld)",
                      (long long)checksum));
}

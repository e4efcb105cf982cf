#include "export/schema.h"

bool export_index_tables(sqlite3 *db, Error *err) {
  return sql_execute(
      db, err,
      "ANALYZE sqlite_master; DELETE FROM sqlite_stat1 WHERE tbl GLOB 'xprof_*';"
      "INSERT INTO sqlite_stat1 SELECT tbl_name, name, '1000000 10000' FROM sqlite_master"
      " WHERE type = 'index' AND name GLOB 'xprof_*';"
      "ANALYZE sqlite_master");
}

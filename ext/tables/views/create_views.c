#include "tables/adapter/table.h"
#include "tables/views/views.h"

static bool create_views(const Call *call, Error *err) {
  const char *schema = "temp";
  if (call->count) {
    if (sqlite3_value_type(call->arguments[0]) != SQLITE_TEXT)
      return fail(err, ERROR_USAGE, "xprof_create_views takes a schema's name, such as 'main'");
    schema = (const char *)sqlite3_value_text(call->arguments[0]);
    if (!schema) return fail_no_memory(err);
  }
  sqlite3 *db = call->connection->db;
  return views_refuse_export(db, err) && views_create_all(db, schema, err);
}

const Function create_views_function = {
    .name = "xprof_create_views",
    .signature = "xprof_create_views([schema])",
    .doc =
        "Creates the views again, as after a rollback or `PRAGMA temp_store`. With a schema such "
        "as 'main' it stores them there, where stored views of your own and Datasette can see "
        "them.",
    .max_arguments = 1,
    .direct_only = true,
    .call = create_views,
};

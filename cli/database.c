#include "database.h"

#include "relation.h"
#include "tables/adapter/extension.h"
#include "tables/views/views.h"

bool open_options_read(OpenOptions *options, const Arguments *arguments, Error *err) {
  options->salvage = option_given(arguments, "salvage");
  for (size_t i = 0; i < arguments->settings.count; i++) {
    const Setting *setting = &arguments->settings.items[i];
    if (setting_is(setting, TEXT_OF("host")) && !array_push(&options->hosts, setting->value))
      return fail_no_memory(err);
  }
  return true;
}

void add_open_options_json(Buffer *json, const OpenOptions *options) {
  buffer_printf(json, "{\"salvage\":%s", options->salvage ? "true" : "false");
  for (size_t i = 0; i < options->hosts.count; i++) {
    buffer_add_string(json, i ? "," : ",\"hosts\":[");
    buffer_add_json(json, text_from(options->hosts.items[i]));
  }
  buffer_add_string(json, options->hosts.count ? "]}" : "}");
}

static bool connect_to_extension(Database *database, Error *err) {
  // SQLite hands an extension its table of functions only through this list.
  void (*const init)(void) = (void (*)(void))xprof_init_without_views;
  if (sqlite3_auto_extension(init) != SQLITE_OK) return fail_no_memory(err);
  const int status = sqlite3_open(":memory:", &database->db);
  sqlite3_cancel_auto_extension(init);
  return status == SQLITE_OK || sql_fail(database->db, err);
}

static bool add_run(Database *database, Text name, Error *err) {
  char *copy = text_duplicate(name);
  if (copy && array_push(&database->runs, copy)) return true;
  free(copy);
  return fail_no_memory(err);
}

static bool open_profile(Database *database, const char *path, const OpenOptions *options,
                         Error *err) {
  Buffer json = {0};
  add_open_options_json(&json, options);
  sqlite3_stmt *run = NULL;
  if (json.failed)
    (void)fail_no_memory(err);
  else if (options->name || options->salvage || options->hosts.count)
    run = sql_prepare(database->db, err, "SELECT xprof_open(%Q, %Q, %Q)", path, options->name,
                      json.data);
  else
    run = sql_prepare(database->db, err, "SELECT xprof_open(%Q)", path);
  if (run && sql_step(run, err)) add_run(database, sql_text(run, 0), err);
  buffer_free(&json);
  return sql_finish(run, err);
}

bool database_open(Database *database, const char *const *paths, size_t count,
                   const OpenOptions *options, Error *err) {
  if (!connect_to_extension(database, err)) return false;
  for (size_t i = 0; i < count; i++)
    if (!open_profile(database, paths[i], options, err)) return false;
  return true;
}

void database_close(Database *database) {
  sqlite3_close(database->db);
  for (size_t i = 0; i < database->runs.count; i++) free(database->runs.items[i]);
  array_free(&database->runs);
  *database = (Database){0};
}

sqlite3_stmt *database_prepare_next(Database *database, const char **sql, Error *err) {
  if (**sql && !views_create_needed(database->db, *sql, err)) return NULL;
  const char *start = *sql;
  sqlite3_stmt *statement = NULL;
  while (**sql && !statement) {
    if (sqlite3_prepare_v2(database->db, *sql, -1, &statement, sql) == SQLITE_OK) continue;
    sql_fail(database->db, err);
    advise_on_unknown_name(start, database->is_export, err);
    return NULL;
  }
  return statement;
}

sqlite3_stmt *database_prepare(Database *database, Error *err, const char *format, ...) {
  va_list args;
  va_start(args, format);
  char *sql = sqlite3_vmprintf(format, args);
  va_end(args);
  if (!sql) (void)fail_no_memory(err);
  sqlite3_stmt *statement = sql ? database_prepare_next(database, &(const char *){sql}, err) : NULL;
  sqlite3_free(sql);
  return statement;
}

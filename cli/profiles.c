#include "profiles.h"

#include "tables/adapter/extension.h"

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

bool names_add(Names *names, Text name, Error *err) {
  char *copy = text_duplicate(name);
  if (copy && array_push(names, copy)) return true;
  free(copy);
  return fail_no_memory(err);
}

void names_free(Names *names) {
  for (size_t i = 0; i < names->count; i++) free(names->items[i]);
  array_free(names);
}

// The cache's size is also how much a sort may hold before it spills to a file; the default is 2
// MB. The statement clears the last error too, which would make sqlite3_open fail.
static int init_extension(sqlite3 *db, char **message, const sqlite3_api_routines *api) {
  const int status = xprof_init_without_views(db, message, api);
  return status == SQLITE_OK ? sqlite3_exec(db, "PRAGMA cache_size = -32768", NULL, NULL, NULL)
                             : status;
}

bool connect_to_extension(sqlite3 **db, Error *err) {
  // SQLite hands an extension its table of functions only through this list.
  void (*const init)(void) = (void (*)(void))init_extension;
  if (sqlite3_auto_extension(init) != SQLITE_OK) return fail_no_memory(err);
  const int status = sqlite3_open(":memory:", db);
  sqlite3_cancel_auto_extension(init);
  return status == SQLITE_OK || sql_fail(*db, err);
}

bool open_profile(sqlite3 *db, const char *path, const OpenOptions *options, Names *runs,
                  Error *err) {
  Buffer json = {0};
  add_open_options_json(&json, options);
  if (json.failed) (void)fail_no_memory(err);
  sqlite3_stmt *run =
      json.failed ? NULL : sql_prepare(db, err, "SELECT xprof_open(%Q, NULL, %Q)", path, json.data);
  if (run && sql_step(run, err)) names_add(runs, sql_text(run, 0), err);
  buffer_free(&json);
  return sql_finish(run, err);
}

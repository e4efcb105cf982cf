#include "tables/views/views.h"

#include "tables/adapter/connection.h"
#include "tables/views/catalog.h"
#include "tables/views/sql_text.h"

#define ALIAS_BODY " AS SELECT * FROM "

// What the connection holds under the two names of a view.
typedef struct Presence {
  bool is_settled;    // It need not be created: at first, because it is in some schema.
  bool view_exists;   // In the schema that is written.
  bool alias_exists;  // Likewise, and it is ours.
  bool alias_taken;   // By something of the user's, in any schema.
} Presence;

typedef struct Loader {
  sqlite3 *db;
  const char *schema;
  Views views;
  Presence *presence;  // One for each view.
  Buffer sql;
  Error *err;
} Loader;

static bool fail_in_sqlite(sqlite3 *db, int status, Error *err) {
  if (status == SQLITE_NOMEM) return fail_no_memory(err);
  if (status == SQLITE_INTERRUPT) return fail(err, ERROR_INTERRUPTED, "interrupted");
  return fail(err, ERROR_USAGE, "%s", sqlite3_errmsg(db));
}

static bool execute(sqlite3 *db, const char *sql, Error *err) {
  const int status = sqlite3_exec(db, sql, NULL, NULL, NULL);
  return status == SQLITE_OK || fail_in_sqlite(db, status, err);
}

// Returns false, with `err` set, to stop the query.
typedef bool RowVisitor(void *context, sqlite3_stmt *row, Error *err);

static bool visit_rows(sqlite3 *db, const char *sql, RowVisitor *visit, void *context, Error *err) {
  if (!sql) return fail_no_memory(err);
  sqlite3_stmt *rows = NULL;
  int status = sqlite3_prepare_v2(db, sql, -1, &rows, NULL);
  bool ok = true;
  if (status == SQLITE_OK)
    while (ok && (status = sqlite3_step(rows)) == SQLITE_ROW) ok = visit(context, rows, err);
  if (ok && status != SQLITE_DONE) ok = fail_in_sqlite(db, status, err);
  sqlite3_finalize(rows);
  return ok;
}

// Empty for NULL, or when out of memory.
static const char *string_at(sqlite3_stmt *row, int column) {
  const char *string = (const char *)sqlite3_column_text(row, column);
  return string ? string : "";
}

static bool refuse_if_export(void *db, sqlite3_stmt *database, Error *err) {
  const char *schema = string_at(database, 1);
  const char *file = string_at(database, 2);
  const int status =
      sqlite3_table_column_metadata(db, schema, "xprof_runs", NULL, NULL, NULL, NULL, NULL, NULL);
  if (status == SQLITE_NOMEM) return fail_no_memory(err);
  if (status != SQLITE_OK) return true;
  error_set(err, ERROR_USAGE, "database '%s' is an export, whose tables hide the extension's",
            *file ? file : schema);
  error_advise(err, "query its runs as they are, and open profiles on another connection");
  return false;
}

bool views_refuse_export(sqlite3 *db, Error *err) {
  return visit_rows(db, "PRAGMA database_list", refuse_if_export, db, err);
}

static Presence *presence_of(Loader *loader, const View *view) {
  return &loader->presence[view - loader->views.items];
}

static bool is_our_alias(const View *view, Text sql) {
  return text_starts_with(sql, "CREATE VIEW ") &&
         text_equal(text_after_last(sql, ALIAS_BODY), view->name);
}

// Takes a row of (name, sql, whether it is in the schema that is written).
static bool note_object(void *context, sqlite3_stmt *object, Error *err) {
  const Text name = text_from(string_at(object, 0));
  const Text sql = text_from(string_at(object, 1));
  if (!sql.size) return fail_no_memory(err);
  const View *view = views_find(&((Loader *)context)->views, name);
  if (!view) return true;
  Presence *presence = presence_of(context, view);
  const bool is_here = sqlite3_column_int(object, 2);
  presence->is_settled |= name.size == view->name.size;
  if (name.size == view->name.size)
    presence->view_exists |= is_here;
  else if (is_our_alias(view, sql))
    presence->alias_exists |= is_here;
  else
    presence->alias_taken = true;
  return true;
}

static bool note_objects(void *context, sqlite3_stmt *database, Error *err) {
  Loader *loader = context;
  const char *schema = string_at(database, 1);
  char *sql = sqlite3_mprintf("SELECT name, sql, %d FROM \"%w\".sqlite_master WHERE sql <> ''",
                              sqlite3_stricmp(schema, loader->schema) == 0, schema);
  const bool ok = visit_rows(loader->db, sql, note_object, loader, err);
  sqlite3_free(sql);
  return ok;
}

static bool loader_open(Loader *loader) {
  if (!views_list(&loader->views, loader->err)) return false;
  loader->presence = alloc_zeroed(loader->views.count, sizeof *loader->presence);
  if (!loader->presence) return fail_no_memory(loader->err);
  return visit_rows(loader->db, "PRAGMA database_list", note_objects, loader, loader->err);
}

static void loader_close(Loader *loader) {
  array_free(&loader->views);
  free(loader->presence);
  buffer_free(&loader->sql);
}

// Creates the view `name`, whose definition is in two pieces.
static bool replace_view(Loader *loader, Text name, bool exists, Text head, Text tail) {
  Buffer *sql = &loader->sql;
  buffer_clear(sql);
  for (int drop = exists; drop >= 0; drop--) {
    buffer_add_string(sql, drop ? "DROP VIEW " : "CREATE VIEW ");
    sql_add_name(sql, text_from(loader->schema));
    buffer_printf(sql, ".%.*s%s", TEXT_ARGS(name), drop ? ";" : "");
  }
  buffer_add(sql, head);
  buffer_add(sql, tail);
  if (sql->failed) return fail_no_memory(loader->err);
  if (execute(loader->db, sql->data, loader->err)) return true;
  error_locate(loader->err, "cannot create view %.*s", TEXT_ARGS(name));
  return false;
}

static bool create_view(Loader *loader, const View *view) {
  const Presence *presence = presence_of(loader, view);
  if (!replace_view(loader, view->name, presence->view_exists, view_definition(view), NO_TEXT))
    return false;
  if (!view->alias.data || presence->alias_taken || presence->alias_exists) return true;
  return replace_view(loader, view->alias, false, TEXT_OF(ALIAS_BODY), view->name);
}

bool views_create_on_load(sqlite3 *db) {
  Error err = {0};
  Loader loader = {.db = db, .schema = "temp", .err = &err};
  if (views_refuse_export(db, &err) && loader_open(&loader))
    for (size_t i = 0; i < loader.views.count && err.code != ERROR_NO_MEMORY; i++)
      create_view(&loader, &loader.views.items[i]);
  loader_close(&loader);
  return err.code != ERROR_NO_MEMORY;
}

bool views_create_all(sqlite3 *db, const char *schema, Error *err) {
  if (!execute(db, "SAVEPOINT xprof_views", err)) return false;
  Loader loader = {.db = db, .schema = schema, .err = err};
  bool ok = loader_open(&loader);
  for (size_t i = 0; ok && i < loader.views.count; i++)
    ok = create_view(&loader, &loader.views.items[i]);
  loader_close(&loader);
  if (ok && execute(db, "RELEASE xprof_views", err)) return true;
  sqlite3_exec(db, "ROLLBACK TO xprof_views; RELEASE xprof_views", NULL, NULL, NULL);
  return false;
}

// Recurses once for each view at most. Views name each other in full; only users write aliases.
static bool create_views_named_in(Loader *loader, Text sql, bool by_alias) {
  SqlToken token;
  while (sql_next_token(&sql, &token)) {
    if (token.kind != SQL_WORD && token.kind != SQL_QUOTED) continue;
    if (!by_alias && !text_starts_with(token.text, VIEW_PREFIX)) continue;
    const View *view = views_find(&loader->views, token.text);
    if (!view) continue;
    Presence *presence = presence_of(loader, view);
    if (presence->is_settled) continue;
    presence->is_settled = true;
    if (!create_views_named_in(loader, view_definition(view), false) || !create_view(loader, view))
      return false;
  }
  return true;
}

bool views_create_needed(sqlite3 *db, const char *sql, Error *err) {
  Loader loader = {.db = db, .schema = "temp", .err = err};
  const bool ok = loader_open(&loader) && create_views_named_in(&loader, text_from(sql), true);
  loader_close(&loader);
  return ok;
}

bool views_store_needed(sqlite3 *db, const char *sql, Error *err) {
  Loader loader = {.db = db, .schema = "main", .err = err};
  bool ok = loader_open(&loader);
  for (size_t i = 0; ok && i < loader.views.count; i++) loader.presence[i].is_settled = false;
  ok = ok && create_views_named_in(&loader, text_from(sql), true);
  loader_close(&loader);
  return ok;
}

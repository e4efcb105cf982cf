#include "base/os_library.h"
#include "tables/adapter/module.h"
#include "tables/views/views.h"

// After the others, which must see SQLite through its table of routines.
#include "tables/adapter/extension.h"

SQLITE_EXTENSION_INIT1

enum { OLDEST_SQLITE = 3037000 };

// All calls go through one table of routines, so one loaded file can serve only one SQLite.
static bool adopt_routines(const sqlite3_api_routines *api) {
  static Lock lock;
  lock_acquire(&lock);
  if (!sqlite3_api) sqlite3_api = api;
  const bool adopted = sqlite3_api == api;
  lock_release(&lock);
  return adopted;
}

// SQLITE_OK if the connection has the function that is registered last, and so all the rest.
static int look_for_earlier_load(sqlite3 *db) {
  const Function *const *last = all_functions;
  while (last[1]) last++;
  char sql[128];
  sqlite3_snprintf(sizeof sql, sql, "SELECT %s()", (*last)->name);
  sqlite3_stmt *statement = NULL;
  const int status = sqlite3_prepare_v2(db, sql, -1, &statement, NULL);
  sqlite3_finalize(statement);
  return status;
}

static int register_all(Connection *connection) {
  int status = SQLITE_OK;
  for (size_t i = 0; status == SQLITE_OK && all_tables[i]; i++) {
    status = table_register(connection, all_tables[i]);
  }
  for (size_t i = 0; status == SQLITE_OK && all_functions[i]; i++) {
    status = function_register(connection, all_functions[i]);
  }
  return status;
}

static int init(sqlite3 *db, char **message, const sqlite3_api_routines *api, bool with_views) {
  if (!adopt_routines(api)) {
    *message = api->mprintf(
        "xprof is already loaded into another copy of SQLite in this process; load a copy of the "
        "extension's file into this one");
    return SQLITE_ERROR;
  }

  if (sqlite3_libversion_number() < OLDEST_SQLITE) {
    *message = sqlite3_mprintf("xprof needs SQLite 3.37 or later, not %s", sqlite3_libversion());
    return SQLITE_ERROR;
  }
  // Loading twice must not drop the open runs, nor lift xprof_lock(): when in doubt, it fails.
  const int found = look_for_earlier_load(db);
  if (found == SQLITE_OK || found == SQLITE_NOMEM || found == SQLITE_INTERRUPT) return found;
  if (with_views && !views_create_on_load(db)) return SQLITE_NOMEM;
  Connection *connection = connection_new(db);
  if (!connection) return SQLITE_NOMEM;
  const int status = register_all(connection);
  // SQLite unloads a library whose init fails, and what is registered cannot be taken back: that
  // needs memory too, and no function can be dropped while `SELECT load_extension()` runs.
  if (status != SQLITE_OK) library_keep_loaded();
  connection_release(connection);
  return status;
}

int sqlite3_xprof_init(sqlite3 *db, char **message, const sqlite3_api_routines *api) {
  return init(db, message, api, true);
}

int xprof_init_without_views(sqlite3 *db, char **message, const sqlite3_api_routines *api) {
  return init(db, message, api, false);
}

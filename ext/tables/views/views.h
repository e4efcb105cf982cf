// Creates the views of catalog.h on a connection.
//
// A public view also gets its short name as an alias, unless the user has something of that name.
#pragma once

#include <sqlite3.h>

#include "base/buffer.h"

// Creates every view as TEMP while the extension loads. Where views cannot or should not be made
// (query_only, an export), it makes none. False only when out of memory.
bool views_create_on_load(sqlite3 *db);

// Creates every view in `schema`, replacing earlier ones. Does all of it or nothing.
bool views_create_all(sqlite3 *db, const char *schema, Error *err);

// Creates as TEMP only the views that `sql` names and those that they read, unless they exist.
bool views_create_needed(sqlite3 *db, const char *sql, Error *err);

// Stores in `main` the views that `sql` names and those that they read, replacing earlier ones.
bool views_store_needed(sqlite3 *db, const char *sql, Error *err);

// Fails, naming the database, if an export is open or attached: its tables hide the virtual ones.
bool views_refuse_export(sqlite3 *db, Error *err);

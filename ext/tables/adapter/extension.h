// The entry points, for SQLite and for programs that link the extension in.
#pragma once

#include <sqlite3.h>

// Registers the tables and functions, and creates the views.
int sqlite3_xprof_init(sqlite3 *db, char **message, const sqlite3_api_routines *api);

// The same without the views, for a caller that creates only those it needs.
// Pass it to sqlite3_auto_extension.
int xprof_init_without_views(sqlite3 *db, char **message, const sqlite3_api_routines *api);

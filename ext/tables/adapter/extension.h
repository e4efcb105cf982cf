// The entry points, for SQLite and for programs that link the extension in.
#pragma once

#include <sqlite3.h>

#ifdef _WIN32
#define EXPORTED __declspec(dllexport)
#else
#define EXPORTED __attribute__((visibility("default")))
#endif

// Registers the tables and functions, and creates the views.
EXPORTED int sqlite3_xprof_init(sqlite3 *db, char **message, const sqlite3_api_routines *api);

// The same without the views, for a caller that creates only those it needs.
// Pass it to sqlite3_auto_extension.
int xprof_init_without_views(sqlite3 *db, char **message, const sqlite3_api_routines *api);

// Tells an export from other files, and opens one to read or to write.
#pragma once

#include "profiles.h"

enum {
  EXPORT_APPLICATION_ID = 0x58507266,  // "XPrf"
  // Tables, columns and views may be added within a version.
  EXPORT_VERSION = 1,
};

// An export among the paths: FILE, or FILE#RUN.
typedef struct ExportSource {
  sqlite3 *db;  // Read-only. NULL if the path is no SQLite file, and so may be a profile.
  char *file;
  const char *run;  // NULL if the path names none.
} ExportSource;

// Fails for a SQLite file that is not an export. Close the source even then.
bool export_source_open(ExportSource *source, const char *path, Error *err);
void export_source_close(ExportSource *source);

// Adds the names of the chosen runs, oldest first.
bool export_source_runs(const ExportSource *source, RunChoice choice, Names *runs, Error *err);

// Opens an export, or starts one where there is no file or an empty one. Any other file is refused
// untouched. Close `*db` even if this fails.
bool export_open_to_write(const char *file, sqlite3 **db, Error *err);

bool export_has_table(sqlite3 *db, const char *table);

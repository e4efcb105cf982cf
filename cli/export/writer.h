// Adds the runs of profiles and of other exports to an export, all in one transaction.
#pragma once

#include "export/file.h"

typedef struct Writer {
  // Set by the caller, with the rest zero.
  const OpenOptions *open;
  const char *name;  // For the one run that is added, replacing any of that name. May be NULL.
  bool events;
  bool merges;      // All that is added are hosts of one run.
  bool keeps_both;  // A run from a path that the export has already does not replace that one.
  bool omits_views;

  sqlite3 *db;
  const char *file;
  bool is_new_file;
  Names runs;  // Those added, by their names in the export.
  size_t replaced_count;
  int64_t last_id;
} Writer;

// With no file, the export is temporary. Close the writer even if this fails.
bool writer_start(Writer *writer, const char *file, Error *err);

bool writer_add(Writer *writer, const char *path, Error *err);
bool writer_commit(Writer *writer, Error *err);

// Takes back whatever was not committed.
void writer_close(Writer *writer);

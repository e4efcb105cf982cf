// Adds the runs of profiles and of other exports to an export, all in one transaction.
#pragma once

#include "export/file.h"

// What happens when the export has a run of the same name already.
typedef enum Naming {
  REPLACE_SAME_PATH,  // A run from another path is kept, and the new one gets "~2".
  KEEP_BOTH,
  REPLACE_BY_NAME,  // There is one new run, called `name`.
  MERGE_HOSTS,      // As REPLACE_BY_NAME, and all that is added are hosts of that run.
} Naming;

typedef struct Writer {
  // Set by the caller, with the rest zero.
  const OpenOptions *open;
  bool events;
  Naming naming;
  const char *name;

  sqlite3 *db;
  const char *file;
  bool is_new_file;
  Names runs;  // Those added, by their names in the export.
  size_t replaced_count;
  int64_t last_id;
} Writer;

// With no file, the export is temporary and stores no views. Close the writer even if this fails.
bool writer_start(Writer *writer, const char *file, Error *err);

bool writer_add(Writer *writer, const char *path, Error *err);
bool writer_commit(Writer *writer, Error *err);

// Takes back whatever was not committed.
void writer_close(Writer *writer);

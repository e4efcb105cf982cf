// From the path that a user gives to runs and the files of their hosts. It opens no file.
#pragma once

#include "source/folders.h"

typedef struct HostFile {
  const char *name;
  const char *path;  // Absolute, or STANDARD_INPUT_PATH.
  FileInfo info;     // Zeroed if the file cannot be reached.
} HostFile;

typedef struct RunFiles {
  const char *name;
  const char *path;  // Of its folder, its one file or its pattern.
  HostFile *hosts;   // At least one, ascending by name.
  size_t host_count;
  int64_t modified_ns;  // Of its newest file.
} RunFiles;

typedef struct Discovery {
  ARRAY(RunFiles) runs;  // The newest first.
  Arena arena;
} Discovery;

// Both take a file, a folder or a pattern, and fill a zeroed Discovery. Free it also after a
// failure.

// Every run at any depth; there may be none.
bool discover_all(const char *path, Discovery *discovery, Error *err);

// Makes the first run the one that the path stands for, or says why there is none.
bool discover_one(const char *path, Discovery *discovery, Error *err);

// Adds the runs of the folders beside this one, and its own. It may find none.
bool discover_beside(const char *folder, Discovery *discovery, Error *err);

void discovery_free(Discovery *discovery);

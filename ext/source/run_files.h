// The files that make up a run, and the names that they give to it and to its hosts.
#pragma once

#include "base/array.h"
#include "base/os_file.h"

typedef struct HostFile {
  char *name;
  char *path;  // Absolute, or "-" for standard input.
  FileInfo info;
} HostFile;

typedef struct RunFiles {
  char *name;
  char *path;
  ARRAY(HostFile) hosts;  // Ascending by name.
} RunFiles;

// Fills a zeroed `run` with at least one host. Free it also after a failure.
bool run_files_find(const char *path, RunFiles *run, Error *err);
void run_files_free(RunFiles *run);

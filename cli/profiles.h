// Opens profiles on a connection that has the extension.
#pragma once

#include "arguments.h"
#include "sql.h"

// clang-format off
#define OPEN_OPTIONS {"salvage", NULL, "read what is whole in a file that was cut short"}
#define HOST_OPTION {"host", "NAME", "only this host; may be repeated"}
// clang-format on

// Which runs of an export count, unless its path ends in #RUN.
typedef enum RunChoice {
  ALL_RUNS,
  NEWEST_RUN,  // Every path then gives exactly one run.
} RunChoice;

typedef struct OpenOptions {
  RunChoice choice;
  bool salvage;
  ARRAY(const char *) hosts;  // All if empty.
} OpenOptions;

// Reads OPEN_OPTIONS and HOST_OPTION. The caller frees `options->hosts`.
bool open_options_read(OpenOptions *options, const Arguments *arguments, Error *err);

// Adds the options as xprof_open takes them.
void add_open_options_json(Buffer *json, const OpenOptions *options);

// Strings that the list owns.
typedef ARRAY(char *) Names;

bool names_add(Names *names, Text name, Error *err);
void names_free(Names *names);

// An empty database with the extension's tables and no views. Close it even if this fails.
bool connect_to_extension(sqlite3 **db, Error *err);

// Adds the run's name to `runs`.
bool open_profile(sqlite3 *db, const char *path, const OpenOptions *options, Names *runs,
                  Error *err);

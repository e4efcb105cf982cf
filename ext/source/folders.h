// Goes through folders in a fixed order. Paths are absolute, and strings live in the given arena.
#pragma once

#include "base/arena.h"
#include "base/array.h"
#include "base/os_file.h"

// These three return NULL when out of memory.
const char *string_in(Arena *arena, Text text);
const char *path_join(Arena *arena, const char *folder, Text name);
const char *path_parent(Arena *arena, const char *path);

static inline Text path_name(const char *path) { return text_after_last(text_from(path), "/"); }

// Takes back an error that only means that a path leads nowhere; false for any other.
bool forgive_path_error(Error *err);

bool path_exists(const char *path);
bool path_is_folder(const char *path);

typedef struct Entry {
  const char *name;
  EntryKind kind;
} Entry;

typedef struct Folder {
  const char *path;
  ARRAY(Entry) entries;  // Ascending by name.
  Arena names;
} Folder;

// Fills a folder of which only the path is set. Free it also after a failure.
bool folder_read(Folder *folder, Error *err);
void folder_free(Folder *folder);

typedef struct Walk {
  bool (*visit)(void *context, const Folder *folder, Error *err);
  void *context;
  Arena *arena;
  bool shallow;  // No further than the folders in the root.
  bool stop;     // For `visit` to set.
  size_t folders_read;
  size_t folders_unreadable;  // Passed over, unless it is the root.
} Walk;

// Visits the root and each folder under it once, by its own path if it is reached by links too.
bool walk_folders(Walk *walk, const char *root, Error *err);

typedef ARRAY(const char *) Paths;

// The paths that match a pattern, ascending; `**` stands for any number of folders.
bool paths_matching(const char *pattern, Arena *arena, Paths *paths, Error *err);

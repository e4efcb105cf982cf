// What each operating system provides for files. Paths are UTF-8.
//
// A failure is ERROR_NOT_FOUND or ERROR_UNREADABLE with the system's reason; the caller adds the
// path.
#pragma once

#include "base/error.h"
#include "base/text.h"

typedef enum FileKind {
  FILE_REGULAR,
  FILE_FOLDER,
  FILE_STREAM,  // A pipe, a terminal or a device: it can only be read in order.
} FileKind;

// The same for all paths to one file. It has no padding, so it can be a key.
typedef struct FileId {
  uint64_t volume;
  uint64_t number;
} FileId;

typedef struct FileInfo {
  FileKind kind;
  FileId id;
  uint64_t size;
  int64_t modified_ns;  // Unix time.
  int64_t touched_ns;   // Of any change, also a renaming. Unlike `modified_ns`, it cannot be set.
} FileInfo;

typedef struct File {
  intptr_t handle;
} File;

// Follows links.
bool path_info(const char *path, FileInfo *info, Error *err);

// The path from the root, for the caller to free. It has '/' between its parts, none at the end,
// and no "." or "..". Links keep their names unless a ".." follows.
char *path_absolute(const char *path, Error *err);

// The length of the "/", "C:/" or "//server/share/" that an absolute path starts with.
size_t path_root_size(const char *absolute_path);

// The user's home folder, for the caller to free.
char *path_of_home(Error *err);

typedef enum EntryKind { ENTRY_FILE, ENTRY_FOLDER, ENTRY_LINK } EntryKind;

// Calls `visit` with each name in a folder but "." and "..", in no order.
typedef bool (*EntryVisitor)(void *context, const char *name, EntryKind kind, Error *err);
bool folder_list(const char *path, EntryVisitor visit, void *context, Error *err);

// No child process inherits these files.
bool file_open(const char *path, File *file, Error *err);
bool file_open_standard_input(File *file, Error *err);

// An empty file that no one else can open, and that vanishes when it is closed.
bool file_open_temporary(File *file, Error *err);

void file_close(File file);

// How many files the process may have open.
uint64_t file_handle_limit(void);

bool file_info(File file, FileInfo *info, Error *err);

// Reads `*size` bytes, or up to the end, and says how many. Thread-safe.
bool file_read_at(File file, uint64_t offset, void *out, size_t *size, Error *err);

// Waits for the next bytes of a stream, at most `*size`, and says how many came: 0 at the end.
bool file_read_next(File file, void *out, size_t *size, Error *err);

bool file_write_at(File file, uint64_t offset, Text bytes, Error *err);

// Whether both describe one file with the same contents.
static inline bool file_is_unchanged(const FileInfo *before, const FileInfo *now) {
  return before->id.volume == now->id.volume && before->id.number == now->id.number &&
         before->size == now->size && before->modified_ns == now->modified_ns;
}

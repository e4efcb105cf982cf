// Files that stay readable without staying open, so that a run may have more hosts than the
// process has handles.
#pragma once

#include "base/os_file.h"

typedef struct PooledFile PooledFile;

// `path` is absolute, and `info` is what the file must still be whenever it is read.
PooledFile *pooled_file_new(const char *path, const FileInfo *info, Error *err);
void pooled_file_free(PooledFile *file);

// Gives the bytes that the file had at first, or ERROR_CHANGED. Thread-safe.
bool pooled_file_read(PooledFile *file, uint64_t offset, void *out, size_t size, Error *err);

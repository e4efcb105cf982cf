// Bytes that can be read at any offset: those of a file, a BLOB or a temporary file.
#pragma once

#include "base/error.h"
#include "base/text.h"

typedef struct Source Source;

// The bytes as they are in a regular file, whose path is absolute. See also unpack.h.
Source *source_open(const char *path, Error *err);

// Copies the bytes. `label` stands for the path in messages.
Source *source_from_bytes(Text bytes, const char *label, Error *err);

void source_close(Source *source);

// The path, for messages.
const char *source_label(const Source *source);

uint64_t source_size(const Source *source);

// Reads exactly `size` bytes or fails, naming the file. Thread-safe. Checks for an interrupt.
bool source_read(Source *source, uint64_t offset, void *out, size_t size, Error *err);

// An empty source in a temporary file. One thread writes it, and seals it before anyone reads.
Source *source_temporary(const char *label, Error *err);
bool source_append(Source *source, Text bytes, Error *err);
bool source_overwrite(Source *source, uint64_t offset, Text bytes, Error *err);
bool source_seal(Source *source, Error *err);

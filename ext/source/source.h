// The plain bytes of one host's profile, whatever container they came in.
#pragma once

#include "base/error.h"
#include "base/text.h"

typedef struct Source Source;

Source *source_open(const char *path, Error *err);

// Copies the bytes. `label` stands for the path in messages.
Source *source_from_bytes(Text bytes, const char *label, Error *err);

void source_close(Source *source);

// The path, for messages.
const char *source_label(const Source *source);

// After decompression.
uint64_t source_size(const Source *source);

// Reads exactly `size` bytes or fails, naming the file. Thread-safe. Checks for an interrupt.
bool source_read(Source *source, uint64_t offset, void *out, size_t size, Error *err);

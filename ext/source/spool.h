// A stretch of a temporary file. Once many exist they share files, to spare the host's handles.
#pragma once

#include "base/os_file.h"

typedef struct Spool Spool;

Spool *spool_new(Error *err);
void spool_free(Spool *spool);

// Small appends are gathered in memory.
bool spool_append(Spool *spool, Text bytes, Error *err);
bool spool_overwrite(Spool *spool, uint64_t offset, Text bytes, Error *err);

// Ends the writing. From then on, any thread can read.
bool spool_seal(Spool *spool, Error *err);
bool spool_read(const Spool *spool, uint64_t offset, void *out, size_t size, Error *err);

// Collects in a temporary file what comes out of a container or a pipe, within limits.
#pragma once

#include "base/buffer.h"
#include "source/codec.h"

typedef struct Expansion {
  Source *output;
  const Feed *input;     // NULL for a pipe.
  uint64_t packed_size;  // Of the outermost container, or 0 for a pipe.
  bool is_gzip;
  uint64_t stage_start;  // In the input.
  Buffer head;           // The first bytes of the output.
} Expansion;

// Fails with ERROR_TOO_LARGE if `extra` more bytes would pass a limit for the whole input.
bool expansion_has_room(const Expansion *expansion, uint64_t extra, Error *err);

// A Sink's function. It also gives up on much output that is plainly no profile.
bool expansion_write(void *expansion, Text bytes, Error *err);

// Where a command's result goes: standard output, or a file that appears whole or not at all.
// A file whose name ends in .gz is compressed.
//
// Add to `text` and call output_drain now and then. Text from a profile goes through
// formats/escape.h first.
#pragma once

#include <stdio.h>

#include "base/buffer.h"

#define OUTPUT_OPTION \
  { "output", "FILE", "write to a file, compressed if it ends in .gz", 'o' }

typedef struct Output {
  Buffer text;            // Not yet written.
  const char *path;       // NULL for standard output.
  size_t terminal_width;  // 0 if it is no terminal.
  FILE *file;
  bool is_draft;
  struct z_stream_s *gzip;
} Output;

// NULL and "-" are standard output.
bool output_open(Output *out, const char *path, Error *err);

// Writes `text` if it has grown large.
bool output_drain(Output *out, Error *err);

// Writes `text` now.
bool output_flush(Output *out, Error *err);

// Writes the rest and puts the file in its place.
bool output_finish(Output *out, Error *err);

// Frees the output. A file that was not finished leaves no trace.
void output_close(Output *out);

// Takes a profile out of whatever it came in: a pipe, gzip, riegeli, or one inside the other.
#pragma once

#include "source/riegeli.h"

#define STANDARD_INPUT_PATH "-"
#define ADVICE_ON_ACCESS "check that this user may read it, and enter each folder on its path"

typedef struct Unpacked {
  Source *source;
  RecordEnds records;  // Each is an XSpace. Only riegeli gives other than one.
  Error damage;        // Set if a container is cut short or damaged; `records` is what came before.
} Unpacked;

// Both fill a zeroed Unpacked. Free it also after a failure.
bool unpack_path(const char *path, Unpacked *unpacked, Error *err);
bool unpack_bytes(Text bytes, const char *label, Unpacked *unpacked, Error *err);

void unpacked_free(Unpacked *unpacked);

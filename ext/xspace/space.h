// The top level of an XSpace: where its planes and notes are, and whether it is one at all.
#pragma once

#include "base/array.h"
#include "xspace/window.h"

enum {
  SPACE_PLANE = WIRE_TAG(1, WIRE_BYTES),
  SPACE_ERROR = WIRE_TAG(2, WIRE_BYTES),
  SPACE_WARNING = WIRE_TAG(3, WIRE_BYTES),
  SPACE_HOSTNAME = WIRE_TAG(4, WIRE_BYTES),
};

// Real profiles have a few dozen planes.
enum { MAX_PLANES = 100000, MAX_NOTES = 10000 };

typedef ARRAY(FileField) FileFields;

typedef struct Space {
  FileFields planes;
  FileFields notes;  // The first MAX_NOTES errors, warnings and host names.
} Space;

// Fills a zeroed Space; the error names the file. After ERROR_TRUNCATED or ERROR_CORRUPT it has
// the fields before the bad one. Free it also after a failure.
bool space_read(Window *window, Extent extent, Space *space, Error *err);
void space_free(Space *space);

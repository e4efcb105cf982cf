// A bounded view of a Source that slides as it is asked for other bytes.
#pragma once

#include "source/source.h"
#include "xspace/wire.h"

// The bytes [start, end) of a source.
typedef struct Extent {
  uint64_t start;
  uint64_t end;
} Extent;

// Start from `(Window){.source = source}`. It reads little after a jump, and more and more while
// requests move forward.
typedef struct Window {
  Source *source;
  uint8_t *data;
  size_t capacity;
  uint64_t start;
  size_t size;
  uint64_t wanted_end;  // If set, all bytes up to here will be asked for, and none beyond.
} Window;

// So many readable bytes follow whatever a window gives, for decoders that load a whole word, or
// hop over a short field, before they check the bounds.
enum { WINDOW_PADDING = 160 };

// The bytes of `extent`, valid until the next call on this window.
bool window_read(Window *window, Extent extent, Text *out, Error *err);

typedef struct FileField {
  uint32_t tag;
  uint64_t value;
  uint64_t offset;  // Of the tag.
  Extent payload;   // Of a WIRE_BYTES field; not read yet.
} FileField;

// Reads the header of the field at the start of `message`, which must not be empty, and moves
// `message->start` past the field. A malformed field is ERROR_CORRUPT: "byte N: cause".
bool window_field(Window *window, Extent *message, FileField *field, Error *err);

// What the window holds of `extent`, from its start on; possibly nothing.
static inline Wire window_ahead(const Window *window, Extent extent) {
  const uint64_t end = window->start + window->size;
  if (extent.start < window->start || extent.start >= end) return wire_over(NO_TEXT);
  const uint8_t *first = window->data + (extent.start - window->start);
  return (Wire){first, first + ((extent.end < end ? extent.end : end) - extent.start)};
}

// Sets ERROR_CORRUPT, saying what is wrong with the field at `wire.pos`, at byte `offset`.
void wire_explain(Wire wire, uint64_t offset, Error *err);

void window_free(Window *window);

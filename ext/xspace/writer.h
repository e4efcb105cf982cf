// Writes protobuf: small messages in a Buffer, large ones straight to a temporary source.
#pragma once

#include "base/buffer.h"
#include "xspace/window.h"

void put_varint(Buffer *buffer, uint64_t value);
void put_number(Buffer *buffer, uint32_t tag, uint64_t value);
void put_bytes(Buffer *buffer, uint32_t tag, Text bytes);

// Puts `child` in `parent` as a field, and empties it.
void put_message(Buffer *parent, uint32_t tag, Buffer *child);

typedef struct Writer {
  Window input;
  Source *source;
  Buffer fields;  // Written by writer_flush.
} Writer;

bool writer_flush(Writer *writer, Error *err);

// Copies bytes of the input as they are.
bool writer_copy(Writer *writer, Extent extent, Error *err);

// Around a message whose size is not known beforehand.
bool writer_begin(Writer *writer, uint32_t tag, uint64_t *start, Error *err);
bool writer_end(Writer *writer, uint64_t start, Error *err);

static inline Extent field_extent(const FileField *field, Extent rest) {
  return (Extent){field->offset, rest.start};
}

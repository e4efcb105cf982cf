#include "xspace/writer.h"

// A length is padded to this many bytes, so that it can be filled in afterwards.
enum { LENGTH_BYTES = 8 };

enum { COPY_BYTES = 1 << 18 };

void put_varint(Buffer *buffer, uint64_t value) {
  char bytes[10];
  size_t size = 0;
  for (; value >= 0x80; value >>= 7) bytes[size++] = (char)(value | 0x80);
  bytes[size++] = (char)value;
  buffer_add(buffer, (Text){bytes, size});
}

void put_number(Buffer *buffer, uint32_t tag, uint64_t value) {
  put_varint(buffer, tag);
  put_varint(buffer, value);
}

void put_bytes(Buffer *buffer, uint32_t tag, Text bytes) {
  put_number(buffer, tag, bytes.size);
  buffer_add(buffer, bytes);
}

void put_message(Buffer *parent, uint32_t tag, Buffer *child) {
  put_bytes(parent, tag, buffer_text(child));
  parent->failed |= child->failed;
  buffer_clear(child);
}

bool writer_flush(Writer *writer, Error *err) {
  if (writer->fields.failed) return fail_no_memory(err);
  const bool ok = source_append(writer->source, buffer_text(&writer->fields), err);
  buffer_clear(&writer->fields);
  return ok;
}

bool writer_copy(Writer *writer, Extent extent, Error *err) {
  if (!writer_flush(writer, err)) return false;
  while (extent.start < extent.end) {
    const uint64_t end =
        extent.end - extent.start > COPY_BYTES ? extent.start + COPY_BYTES : extent.end;
    Text bytes;
    if (!window_read(&writer->input, (Extent){extent.start, end}, &bytes, err) ||
        !source_append(writer->source, bytes, err)) {
      return false;
    }
    extent.start = end;
  }
  return true;
}

bool writer_begin(Writer *writer, uint32_t tag, uint64_t *start, Error *err) {
  static const char blank[LENGTH_BYTES];
  put_varint(&writer->fields, tag);
  buffer_add(&writer->fields, (Text){blank, sizeof blank});
  const bool ok = writer_flush(writer, err);
  *start = source_size(writer->source);
  return ok;
}

bool writer_end(Writer *writer, uint64_t start, Error *err) {
  if (!writer_flush(writer, err)) return false;
  uint64_t size = source_size(writer->source) - start;
  char length[LENGTH_BYTES];
  for (size_t i = 0; i < LENGTH_BYTES; i++, size >>= 7) {
    length[i] = (char)((size & 0x7f) | (i + 1 < LENGTH_BYTES ? 0x80 : 0));
  }
  return source_overwrite(writer->source, start - LENGTH_BYTES, (Text){length, sizeof length}, err);
}

#include "xspace/window.h"

#include <inttypes.h>
#include <stdlib.h>

// The largest read stays in the processor's cache, and under malloc's threshold for mmap.
enum { SMALLEST_READ = 1 << 10, LARGEST_READ = 96 << 10 };

static size_t next_read_size(const Window *window, Extent extent) {
  const bool moves_forward =
      extent.start >= window->start && extent.start - window->start <= 2 * (uint64_t)window->size;
  uint64_t size = moves_forward ? 4 * (uint64_t)window->size : 0;
  if (window->wanted_end > extent.start) size = window->wanted_end - extent.start;
  size = size < SMALLEST_READ ? SMALLEST_READ : size > LARGEST_READ ? LARGEST_READ : size;
  const uint64_t file_size = source_size(window->source);
  if (extent.end <= file_size && size > file_size - extent.start) size = file_size - extent.start;
  return size > extent.end - extent.start ? size : extent.end - extent.start;
}

static bool slide(Window *window, Extent extent, Error *err) {
  const size_t size = next_read_size(window, extent);
  window->size = 0;
  if (size > window->capacity || !window->data) {
    free(window->data);
    window->capacity = size > LARGEST_READ ? size : LARGEST_READ;
    window->data = malloc(window->capacity + WINDOW_PADDING);
    if (!window->data) return fail_no_memory(err);
  }
  if (!source_read(window->source, extent.start, window->data, size, err)) return false;
  memset(window->data + size, 0, WINDOW_PADDING);
  window->start = extent.start;
  window->size = size;
  return true;
}

bool window_read(Window *window, Extent extent, Text *out, Error *err) {
  const bool held =
      window->data && extent.start >= window->start && extent.end <= window->start + window->size;
  if (!held && !slide(window, extent, err)) return false;
  *out = (Text){(const char *)window->data + (extent.start - window->start),
                extent.end - extent.start};
  return true;
}

static void explain_overrun(const WireField *field, uint64_t left, uint64_t offset, Error *err) {
  error_set(err, ERROR_CORRUPT,
            "byte %" PRIu64 ": field %" PRIu32 " needs %" PRIu64 " bytes, %" PRIu64 " remain",
            offset, field->tag >> 3, field->value, left);
}

void wire_explain(Wire wire, uint64_t offset, Error *err) {
  Wire rest = wire;
  WireField field;
  uint64_t tag = 0;
  if (wire_header(&rest, &field)) {
    explain_overrun(&field, (uint64_t)(rest.end - rest.pos), offset, err);
  } else if (!wire_varint(&wire, &tag) || tag < WIRE_TAG(1, 0) || tag > UINT32_MAX) {
    error_set(err, ERROR_CORRUPT, "byte %" PRIu64 ": no valid field starts here", offset);
  } else {
    const unsigned type = tag & 7;
    const bool known = type <= WIRE_BYTES || type == WIRE_FIXED32;
    error_set(err, ERROR_CORRUPT, "byte %" PRIu64 ": field %" PRIu64 " %s", offset, tag >> 3,
              known ? "has a number that is cut off or too long" : "has an invalid wire type");
  }
}

bool window_field(Window *window, Extent *message, FileField *field, Error *err) {
  const uint64_t offset = message->start;
  const uint64_t left = message->end - offset;
  const Extent head = {offset, offset + (left < WIRE_MAX_HEADER ? left : WIRE_MAX_HEADER)};
  Text bytes;
  if (!window_read(window, head, &bytes, err)) return false;

  Wire wire = wire_over(bytes);
  WireField header;
  if (!wire_header(&wire, &header)) {
    wire_explain(wire_over(bytes), offset, err);
    return false;
  }
  const uint64_t start = offset + (uint64_t)((const char *)wire.pos - bytes.data);
  const uint64_t size = (header.tag & 7) == WIRE_BYTES ? header.value : 0;
  if (size > message->end - start) {
    explain_overrun(&header, message->end - start, offset, err);
    return false;
  }
  *field = (FileField){header.tag, header.value, offset, {start, start + size}};
  message->start = start + size;
  return true;
}

void window_free(Window *window) {
  free(window->data);
  *window = (Window){.source = window->source};
}

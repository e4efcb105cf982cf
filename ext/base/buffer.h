// Builds text. A zeroed Buffer is ready to use. Running out of memory is remembered in `failed`,
// so callers append freely and check once.
#pragma once

#include "base/error.h"
#include "base/text.h"

typedef struct Buffer {
  char *data;  // NUL-terminated, once anything was added.
  size_t size;
  size_t capacity;
  bool failed;
} Buffer;

void buffer_add(Buffer *buffer, Text text);
void buffer_add_char(Buffer *buffer, char c);
void buffer_add_int(Buffer *buffer, int64_t value);
void buffer_add_uint(Buffer *buffer, uint64_t value);
void buffer_add_hex(Buffer *buffer, Text bytes);

static inline void buffer_add_string(Buffer *buffer, const char *string) {
  buffer_add(buffer, text_from(string));
}

// Not for doubles, whose decimal point would follow the host's locale.
void buffer_printf(Buffer *buffer, const char *format, ...) PRINTF_LIKE(2);

// As "%.*g" in the C locale. With 0 digits: the fewest that read back as the same double.
void buffer_add_real(Buffer *buffer, double value, int digits);

// With U+FFFD for each byte that is not valid UTF-8.
void buffer_add_utf8(Buffer *buffer, Text text);

// As a quoted JSON string of valid UTF-8.
void buffer_add_json(Buffer *buffer, Text text);

static inline Text buffer_text(const Buffer *buffer) {
  return (Text){buffer->data ? buffer->data : "", buffer->size};
}

// Empties the buffer and forgets a failure, keeping the memory.
void buffer_clear(Buffer *buffer);
void buffer_free(Buffer *buffer);

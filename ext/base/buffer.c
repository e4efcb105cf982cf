#include "base/buffer.h"

#include <stdarg.h>
#include <stdio.h>

#include "base/array.h"
#include "base/number.h"

// Lengthens the text by `size` bytes and returns them for the caller to fill.
static char *extend(Buffer *buffer, size_t size) {
  if (buffer->capacity - buffer->size <= size && !buffer->failed) {
    buffer->data = array_grow(buffer->data, &buffer->capacity, buffer->size + 1, size, 1);
    buffer->failed = !buffer->data || buffer->capacity - buffer->size <= size;
  }
  if (buffer->failed) return NULL;
  char *added = buffer->data + buffer->size;
  buffer->size += size;
  added[size] = '\0';
  return added;
}

void buffer_add(Buffer *buffer, Text text) {
  char *added = extend(buffer, text.size);
  if (added && text.size) memcpy(added, text.data, text.size);
}

void buffer_add_char(Buffer *buffer, char c) {
  char *added = extend(buffer, 1);
  if (added) *added = c;
}

void buffer_add_uint(Buffer *buffer, uint64_t value) {
  char digits[20];
  size_t at = sizeof digits;
  // Four digits at a time, since each division of a long number waits for the one before.
  for (; value >= 10000; value /= 10000) {
    const unsigned four = (unsigned)(value % 10000);
    digits[--at] = (char)('0' + four % 10);
    digits[--at] = (char)('0' + four / 10 % 10);
    digits[--at] = (char)('0' + four / 100 % 10);
    digits[--at] = (char)('0' + four / 1000);
  }
  do {
    digits[--at] = (char)('0' + value % 10);
    value /= 10;
  } while (value);
  buffer_add(buffer, (Text){digits + at, sizeof digits - at});
}

void buffer_add_int(Buffer *buffer, int64_t value) {
  if (value < 0) buffer_add_char(buffer, '-');
  buffer_add_uint(buffer, value < 0 ? 0 - (uint64_t)value : (uint64_t)value);
}

void buffer_add_hex(Buffer *buffer, Text bytes) {
  char *added = extend(buffer, bytes.size * 2);
  for (size_t i = 0; added && i < bytes.size; i++) {
    *added++ = "0123456789abcdef"[(uint8_t)bytes.data[i] >> 4];
    *added++ = "0123456789abcdef"[(uint8_t)bytes.data[i] & 15];
  }
}

void buffer_printf(Buffer *buffer, const char *format, ...) {
  va_list args;
  va_start(args, format);
  const int size = vsnprintf(NULL, 0, format, args);
  va_end(args);
  buffer->failed |= size < 0;
  char *added = size < 0 ? NULL : extend(buffer, (size_t)size);
  if (!added) return;
  va_start(args, format);
  (void)vsnprintf(added, (size_t)size + 1, format, args);
  va_end(args);
}

void buffer_add_real(Buffer *buffer, double value, int digits) {
  char printed[64];
  for (int tried = digits ? digits : 15;; tried++) {
    (void)snprintf(printed, sizeof printed, "%.*g", tried, value);
    if (digits || tried == 17 || strtod(printed, NULL) == value) break;
  }
  const size_t whole = strspn(printed, "-0123456789");
  const bool has_point = isfinite(value) && printed[whole] && printed[whole] != 'e';
  buffer_add(buffer, (Text){printed, whole});
  if (has_point) buffer_add_char(buffer, '.');
  const char *rest = printed + whole;
  buffer_add_string(buffer, has_point ? rest + strcspn(rest, "0123456789") : rest);
}

// Adds the valid stretches of `text` through `add`, with U+FFFD between them.
static void add_repaired(Buffer *buffer, Text text, void (*add)(Buffer *, Text)) {
  for (;;) {
    const size_t valid = text_valid_prefix(text);
    add(buffer, text_head(text, valid));
    if (valid == text.size) return;
    buffer_add_string(buffer, "\xef\xbf\xbd");
    text = text_skip(text, valid + 1);
  }
}

void buffer_add_utf8(Buffer *buffer, Text text) { add_repaired(buffer, text, buffer_add); }

// Whether none of eight bytes is a control character, a quote or a backslash. Subtracting sets the
// top bit of a byte that was too small, or that the xor made 0.
static bool is_plain_json_word(const char *bytes) {
  const uint64_t ones = 0x0101010101010101;
  uint64_t word = 0;
  memcpy(&word, bytes, sizeof word);
  const uint64_t marks =
      (word - ones * ' ') | ((word ^ ones * '"') - ones) | ((word ^ ones * '\\') - ones);
  return !(marks & ones * 0x80);
}

static void add_json_escaped(Buffer *buffer, Text text) {
  size_t copied = 0;
  for (size_t i = 0; i < text.size; i++) {
    while (text.size - i > sizeof(uint64_t) && is_plain_json_word(text.data + i)) {
      i += sizeof(uint64_t);
    }
    const uint8_t c = (uint8_t)text.data[i];
    if (c >= ' ' && c != '"' && c != '\\') continue;
    buffer_add(buffer, (Text){text.data + copied, i - copied});
    copied = i + 1;
    if (c == '\n') {
      buffer_add_string(buffer, "\\n");
    } else if (c < ' ') {
      buffer_add_string(buffer, "\\u00");
      buffer_add_hex(buffer, (Text){text.data + i, 1});
    } else {
      buffer_add_char(buffer, '\\');
      buffer_add_char(buffer, (char)c);
    }
  }
  buffer_add(buffer, text_skip(text, copied));
}

void buffer_add_json(Buffer *buffer, Text text) {
  buffer_add_char(buffer, '"');
  add_repaired(buffer, text, add_json_escaped);
  buffer_add_char(buffer, '"');
}

void buffer_clear(Buffer *buffer) {
  buffer->size = 0;
  buffer->failed = false;
  if (buffer->data) buffer->data[0] = '\0';
}

void buffer_free(Buffer *buffer) {
  free(buffer->data);
  *buffer = (Buffer){0};
}

// A borrowed run of bytes, usually UTF-8. It is not NUL-terminated.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

// `data` is NULL only when `size` is 0; such a Text is "absent" and reads as NULL in SQL.
typedef struct Text {
  const char *data;
  size_t size;
} Text;

#define TEXT_OF(literal) ((Text){"" literal, sizeof(literal) - 1})
#define NO_TEXT ((Text){NULL, 0})
#define NOT_FOUND SIZE_MAX

// Arguments for "%.*s", cut to a length that suits a message.
#define TEXT_ARGS(t) (int)((t).size < 200 ? (t).size : 200), (t).data ? (t).data : ""

static inline Text text_from(const char *string) {
  return (Text){string, string ? strlen(string) : 0};
}

static inline bool text_equal(Text a, Text b) {
  return a.size == b.size && (a.size == 0 || memcmp(a.data, b.data, a.size) == 0);
}

static inline bool text_is(Text text, const char *string) {
  return text_equal(text, text_from(string));
}

// The first `size` bytes, or all if there are fewer.
static inline Text text_head(Text text, size_t size) {
  return size < text.size ? (Text){text.data, size} : text;
}

// What follows the first `size` bytes; empty if there are fewer.
static inline Text text_skip(Text text, size_t size) {
  if (size > text.size) size = text.size;
  return size ? (Text){text.data + size, text.size - size} : text;
}

static inline bool text_starts_with(Text text, const char *prefix) {
  return text_is(text_head(text, strlen(prefix)), prefix);
}

static inline bool text_ends_with(Text text, const char *suffix) {
  const size_t size = strlen(suffix);
  return size <= text.size && text_is(text_skip(text, text.size - size), suffix);
}

int text_compare(Text a, Text b);
bool text_starts_with_any_case(Text text, const char *prefix);

// Positions, or NOT_FOUND.
size_t text_find(Text text, const char *needle);
size_t text_find_char(Text text, char wanted);
size_t text_find_last_char(Text text, char wanted);

static inline bool text_contains(Text text, const char *needle) {
  return text_find(text, needle) != NOT_FOUND;
}

// Takes the piece before the next `separator` off `rest`. False once `rest` is used up.
//   for (Text rest = path, piece; text_split(&rest, '/', &piece);) ...
bool text_split(Text *rest, char separator, Text *piece);

// What follows the last `separator`, or everything if there is none.
Text text_after_last(Text text, const char *separator);

// The whole text must be the number. None depends on the host's locale.
bool text_to_uint(Text text, uint64_t *out);
bool text_to_int(Text text, int64_t *out);
bool text_to_real(Text text, double *out);

// The length of the longest prefix that is valid UTF-8.
size_t text_valid_prefix(Text text);
bool text_is_utf8(Text text);

// A NUL-terminated copy for the caller to free, or NULL when out of memory.
char *text_duplicate(Text text);

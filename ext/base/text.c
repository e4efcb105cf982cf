#include "base/text.h"

#include <locale.h>
#include <stdlib.h>

#include "base/number.h"

int text_compare(Text a, Text b) {
  const size_t shared = a.size < b.size ? a.size : b.size;
  const int order = shared ? memcmp(a.data, b.data, shared) : 0;
  return order ? order : COMPARE(a.size, b.size);
}

static int ascii_lower(char c) { return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c; }

bool text_starts_with_any_case(Text text, const char *prefix) {
  for (size_t i = 0; prefix[i]; i++) {
    if (i == text.size || ascii_lower(text.data[i]) != ascii_lower(prefix[i])) return false;
  }
  return true;
}

size_t text_find_char(Text text, char wanted) {
  const char *found = text.size ? memchr(text.data, wanted, text.size) : NULL;
  return found ? (size_t)(found - text.data) : NOT_FOUND;
}

size_t text_find_last_char(Text text, char wanted) {
  for (size_t i = text.size; i > 0; i--) {
    if (text.data[i - 1] == wanted) return i - 1;
  }
  return NOT_FOUND;
}

size_t text_find(Text text, const char *needle) {
  const size_t size = strlen(needle);
  if (size == 0) return 0;
  for (size_t at = 0; at + size <= text.size; at++) {
    const char *first = memchr(text.data + at, needle[0], text.size - size - at + 1);
    if (!first) break;
    at = (size_t)(first - text.data);
    if (memcmp(first, needle, size) == 0) return at;
  }
  return NOT_FOUND;
}

bool text_split(Text *rest, char separator, Text *piece) {
  if (!rest->data) return false;
  const size_t at = text_find_char(*rest, separator);
  *piece = text_head(*rest, at);
  *rest = at == NOT_FOUND ? NO_TEXT : text_skip(*rest, at + 1);
  return true;
}

Text text_after_last(Text text, const char *separator) {
  for (size_t at; (at = text_find(text, separator)) != NOT_FOUND;) {
    text = text_skip(text, at + strlen(separator));
  }
  return text;
}

bool text_to_uint(Text text, uint64_t *out) {
  if (text.size == 0) return false;
  uint64_t value = 0;
  for (size_t i = 0; i < text.size; i++) {
    const unsigned digit = (unsigned)(text.data[i] - '0');
    if (digit > 9 || value > (UINT64_MAX - digit) / 10) return false;
    value = value * 10 + digit;
  }
  *out = value;
  return true;
}

bool text_to_int(Text text, int64_t *out) {
  const bool negative = text_starts_with(text, "-");
  const bool has_sign = negative || text_starts_with(text, "+");
  uint64_t magnitude = 0;
  if (!text_to_uint(text_skip(text, has_sign), &magnitude)) return false;
  if (magnitude > (uint64_t)INT64_MAX + negative) return false;
  *out = (int64_t)(negative ? 0 - magnitude : magnitude);
  return true;
}

bool text_to_real(Text text, double *out) {
  // strtod wants the decimal point of the host's locale.
  const char *point = localeconv()->decimal_point;
  char copy[128];
  size_t size = 0;
  for (size_t i = 0; i < text.size; i++) {
    if (text.data[i] == ',' || text.data[i] == ' ') return false;
    const Text piece = text.data[i] == '.' ? text_from(point) : (Text){text.data + i, 1};
    if (size + piece.size >= sizeof copy) return false;
    for (size_t j = 0; j < piece.size; j++) copy[size++] = piece.data[j];
  }
  copy[size] = '\0';
  char *end = NULL;
  const double value = strtod(copy, &end);
  if (size == 0 || end != copy + size) return false;
  *out = value;
  return true;
}

// The length of the multi-byte character at `p`, or 0 if it is malformed.
static size_t sequence_length(const uint8_t *p, size_t left) {
  if (p[0] < 0xc2 || p[0] > 0xf4) return 0;
  const size_t length = p[0] < 0xe0 ? 2 : p[0] < 0xf0 ? 3 : 4;
  if (length > left) return 0;
  for (size_t i = 1; i < length; i++) {
    if ((p[i] & 0xc0) != 0x80) return 0;
  }
  const bool overlong = (p[0] == 0xe0 && p[1] < 0xa0) || (p[0] == 0xf0 && p[1] < 0x90);
  const bool surrogate = p[0] == 0xed && p[1] > 0x9f;
  const bool beyond_unicode = p[0] == 0xf4 && p[1] > 0x8f;
  return overlong || surrogate || beyond_unicode ? 0 : length;
}

// Word by word, the last one overlapping: most texts are short, and nearly all are ASCII.
static bool is_ascii(Text text) {
  uint64_t seen = 0;
  if (text.size >= sizeof seen) {
    uint64_t word = 0;
    memcpy(&seen, text.data + text.size - sizeof word, sizeof word);
    for (size_t at = 0; at + sizeof word < text.size; at += sizeof word) {
      memcpy(&word, text.data + at, sizeof word);
      seen |= word;
    }
  } else {
    for (size_t at = 0; at < text.size; at++) seen |= (uint8_t)text.data[at];
  }
  return !(seen & 0x8080808080808080U);
}

bool text_is_utf8(Text text) { return is_ascii(text) || text_valid_prefix(text) == text.size; }

size_t text_valid_prefix(Text text) {
  const uint8_t *bytes = (const uint8_t *)text.data;
  size_t at = 0;
  while (at < text.size) {
    uint64_t words[2];
    if (text.size - at >= sizeof words) {
      memcpy(words, bytes + at, sizeof words);
      if (!((words[0] | words[1]) & 0x8080808080808080U)) {
        at += sizeof words;
        continue;
      }
    }
    const size_t length = bytes[at] < 0x80 ? 1 : sequence_length(bytes + at, text.size - at);
    if (length == 0) break;
    at += length;
  }
  return at;
}

char *text_duplicate(Text text) {
  char *copy = malloc(text.size + 1);
  if (!copy) return NULL;
  if (text.size) memcpy(copy, text.data, text.size);
  copy[text.size] = '\0';
  return copy;
}

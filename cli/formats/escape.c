#include "formats/escape.h"

#include <math.h>

enum { REPLACEMENT_CHARACTER = 0xfffd };

uint32_t take_code_point(Text *rest) {
  const uint8_t first = (uint8_t)rest->data[0];
  const size_t size = first < 0x80 ? 1 : 2 + (size_t)(first >= 0xe0) + (size_t)(first >= 0xf0);
  const Text bytes = text_head(*rest, size);
  if (first < 0x80 || text_valid_prefix(bytes) != size) {
    *rest = text_skip(*rest, 1);
    return first < 0x80 ? first : REPLACEMENT_CHARACTER;
  }
  uint32_t code = first & (0x7fU >> size);
  for (size_t i = 1; i < size; i++) code = code << 6 | ((uint8_t)bytes.data[i] & 0x3fU);
  *rest = text_skip(*rest, size);
  return code;
}

static bool is_control(uint32_t code) {
  return code < ' ' || (code >= 0x7f && code <= 0x9f) || (code >= 0x2028 && code <= 0x202e) ||
         (code >= 0x2066 && code <= 0x2069);
}

static bool is_plain_ascii(char c) { return (uint8_t)(c - ' ') < 0x7f - ' '; }

// The length of the start of `text` that is printable ASCII. Nearly all text is, so this tests
// eight bytes at once: only a byte outside that range sets its top bit in one of the three terms.
static size_t plain_prefix(Text text) {
  const uint64_t ones = 0x0101010101010101;
  size_t size = 0;
  for (uint64_t word = 0; size + sizeof word <= text.size; size += sizeof word) {
    memcpy(&word, text.data + size, sizeof word);
    if ((word | (word + ones) | (word - ones * ' ')) & ones * 0x80) break;
  }
  while (size < text.size && is_plain_ascii(text.data[size])) size++;
  return size;
}

typedef void ControlWriter(Buffer *out, uint32_t code);

static void add_with_controls(Buffer *out, Text text, ControlWriter *add_control) {
  for (;;) {
    const size_t plain = plain_prefix(text);
    buffer_add(out, text_head(text, plain));
    if (plain == text.size) return;
    const Text start = text_skip(text, plain);
    text = start;
    const uint32_t code = take_code_point(&text);
    if (is_control(code))
      add_control(out, code);
    else
      buffer_add_utf8(out, text_head(start, start.size - text.size));
  }
}

// The characters of `special` must be ASCII, so that cutting at them splits no other.
static void add_with_escapes(Buffer *out, Text text, const char *special, char escape,
                             ControlWriter *add_control) {
  size_t first = NOT_FOUND;
  for (const char *next = special; *next; next++) {
    const size_t found = text_find_char(text, *next);
    if (found < first) first = found;
  }
  size_t start = 0;
  for (size_t i = first; i < text.size; i++) {
    const char *match = special;
    while (*match && *match != text.data[i]) match++;
    if (!*match) continue;
    add_with_controls(out, text_skip(text_head(text, i), start), add_control);
    buffer_add_char(out, escape);
    start = i;
  }
  add_with_controls(out, text_skip(text, start), add_control);
}

static void spell_out(Buffer *out, uint32_t code) {
  if (code == '\n')
    buffer_add_string(out, "\\n");
  else if (code == '\r')
    buffer_add_string(out, "\\r");
  else if (code == '\t')
    buffer_add_string(out, "\\t");
  else if (code < 0x80)
    buffer_printf(out, "\\x%02x", (unsigned)code);
  else
    buffer_printf(out, "\\u%04x", (unsigned)code);
}

static void spell_out_but_layout(Buffer *out, uint32_t code) {
  if (code == '\n' || code == '\t')
    buffer_add_char(out, (char)code);
  else
    spell_out(out, code);
}

static void escape_in_json_string(Buffer *out, uint32_t code) {
  if (code == '\n' || code == '\t')
    spell_out(out, code);
  else
    buffer_printf(out, "\\u%04x", (unsigned)code);
}

// In valid JSON, the white space among the controls lies between values and the rest in strings.
static void escape_in_json_document(Buffer *out, uint32_t code) {
  if (code == '\n' || code == '\t' || code == '\r')
    buffer_add_char(out, code == '\n' ? '\n' : ' ');
  else
    escape_in_json_string(out, code);
}

void add_printable(Buffer *out, Text text) { add_with_controls(out, text, spell_out); }

void add_printable_lines(Buffer *out, Text text) {
  add_with_controls(out, text, spell_out_but_layout);
}

void add_json_characters(Buffer *out, Text text) {
  add_with_escapes(out, text, "\"\\", '\\', escape_in_json_string);
}

void add_json_string(Buffer *out, Text text) {
  buffer_add_char(out, '"');
  add_json_characters(out, text);
  buffer_add_char(out, '"');
}

void add_json_document(Buffer *out, Text json) {
  add_with_controls(out, json, escape_in_json_document);
}

static bool is_alphanumeric(char c) {
  return (c >= '0' && c <= '9') || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}

void add_markdown(Buffer *out, Text text) {
  // An underscore inside a word means nothing, and names are full of them.
  for (Text rest = text, piece; text_split(&rest, '_', &piece);) {
    const size_t start = (size_t)(piece.data - text.data);
    if (start) {
      const bool is_inside = start > 1 && is_alphanumeric(text.data[start - 2]) && piece.size &&
                             is_alphanumeric(piece.data[0]);
      buffer_add_string(out, is_inside ? "_" : "\\_");
    }
    add_with_escapes(out, piece, "\\|`*~[]<>&$", '\\', spell_out);
  }
}

// A spreadsheet may skip white space and, in TSV, a quote before it looks for a formula.
static bool could_run_as_formula(Text text) {
  size_t at = 0;
  while (at < text.size && text.data[at] && strchr(" \t\n\"", text.data[at])) at++;
  if (at == text.size || !text.data[at] || !strchr("=+-@", text.data[at])) return false;
  const Text magnitude = text_skip(text, 1);
  double number = 0;
  const bool is_signed = text.data[0] == '+' || text.data[0] == '-';
  const bool is_number = is_signed && magnitude.size && !strchr("+- ", magnitude.data[0]) &&
                         text_to_real(magnitude, &number) && isfinite(number);
  return !is_number;
}

// Also for a separator other than ours, at which a spreadsheet in another locale would split.
static bool needs_quotes(Text text, char separator) {
  for (size_t i = 0; i < text.size; i++) {
    const char c = text.data[i];
    if (c == separator || c == '"' || c == ',' || c == ';' || c == '\n' || c == '\t') return true;
  }
  return !text.size;  // Tells empty text from NULL.
}

void add_csv_cell(Buffer *out, Text text, char separator, bool always_quote) {
  const bool is_quoted = always_quote || needs_quotes(text, separator);
  if (is_quoted) buffer_add_char(out, '"');
  if (could_run_as_formula(text)) buffer_add_char(out, '\'');
  add_with_escapes(out, text, "\"", '"', spell_out_but_layout);
  if (is_quoted) buffer_add_char(out, '"');
}

void add_tsv_cell(Buffer *out, Text text) {
  if (could_run_as_formula(text)) buffer_add_char(out, '\'');
  add_with_escapes(out, text, "\\", '\\', spell_out);
}

#include "hlo/json.h"

static bool is_separator(char c) { return c == ',' || c == ':' || (uint8_t)c <= ' '; }

static Text skip_separators(Text text) {
  while (text.size && is_separator(text.data[0])) text = text_skip(text, 1);
  return text;
}

// The position of the closing quote, or beyond the text.
static size_t string_end(Text text, size_t opening) {
  size_t at = opening + 1;
  while (at < text.size && text.data[at] != '"') at += text.data[at] == '\\' ? 2 : 1;
  return at;
}

static size_t value_size(Text text) {
  size_t depth = 0;
  size_t at = 0;
  for (; at < text.size; at++) {
    const char c = text.data[at];
    const bool closes = c == '}' || c == ']';
    if (depth == 0 && (closes || is_separator(c))) break;
    if (c == '"') at = string_end(text, at);
    depth += c == '{' || c == '[';
    depth -= closes;
  }
  return at;
}

bool json_next_item(Text *rest, Text *item) {
  *rest = skip_separators(*rest);
  *item = text_head(*rest, value_size(*rest));
  *rest = text_skip(*rest, item->size);
  return item->size > 0;
}

static Text inside(Text value, const char *opening) {
  value = skip_separators(value);
  return text_starts_with(value, opening) ? text_skip(value, 1) : NO_TEXT;
}

Text json_items(Text array) { return inside(array, "["); }

Text json_members(Text object) { return inside(object, "{"); }

static Text unquoted(Text value) {
  return value.size >= 2 && value.data[0] == '"' ? (Text){value.data + 1, value.size - 2} : value;
}

bool json_key_is(Text quoted, const char *key) {
  const Text name = unquoted(quoted);
  size_t at = 0;
  for (; *key && at < name.size; key++, at++) {
    if (name.data[at] == *key) continue;
    if (*key != '_' || name.data[at] != key[1] - 'a' + 'A') return false;
    key++;
  }
  return !*key && at == name.size;
}

Text json_member(Text object, const char *key) {
  for (Text rest = json_members(object), name, value;
       json_next_item(&rest, &name) && json_next_item(&rest, &value);) {
    if (json_key_is(name, key)) return value;
  }
  return NO_TEXT;
}

int64_t json_int(Text value) {
  int64_t number = 0;
  return text_to_int(unquoted(value), &number) ? number : 0;
}

#include "hlo/text/parts.h"

void hlo_print_key(Buffer *out, const char *name) {
  buffer_add_string(out, ", ");
  buffer_add_string(out, name);
  buffer_add_char(out, '=');
}

void hlo_print_list(Buffer *out, HloInts numbers) {
  buffer_add_char(out, '{');
  hlo_print_ints(out, numbers, ",");
  buffer_add_char(out, '}');
}

void hlo_print_quoted(Buffer *out, Text text) {
  static const char special[] = "\n\r\t\"'\\";
  static const char letters[] = "nrt\"'\\";
  buffer_add_char(out, '"');
  for (size_t i = 0; i < text.size; i++) {
    const char c = text.data[i];
    const char *found = c ? strchr(special, c) : NULL;
    if (found) {
      buffer_add_char(out, '\\');
      buffer_add_char(out, letters[found - special]);
    } else if (c < ' ' || c > '~') {
      buffer_printf(out, "\\%03o", (uint8_t)c);
    } else {
      buffer_add_char(out, c);
    }
  }
  buffer_add_char(out, '"');
}

const char *hlo_enum_name(const ProtobufCEnumDescriptor *type, int value) {
  const ProtobufCEnumValue *found = protobuf_c_enum_descriptor_get_value(type, value);
  return found ? found->name : "";
}

void hlo_print_name(Buffer *out, Text name, HloStyle style) {
  if (!style.is_short) buffer_add_char(out, '%');
  buffer_add(out, name);
}

static int compare_attributes(const void *left, const void *right) {
  const Hlo__Attributes__Entry *a = *(const Hlo__Attributes__Entry *const *)left;
  const Hlo__Attributes__Entry *b = *(const Hlo__Attributes__Entry *const *)right;
  const int order = strcmp(a->key, b->key);
  return order ? order : strcmp(a->value, b->value);
}

void hlo_print_frontend_attributes(Buffer *out, const Hlo__Attributes *attributes) {
  if (!attributes || attributes->n_map == 0) return;
  const Hlo__Attributes__Entry **sorted = malloc(attributes->n_map * sizeof(void *));
  out->failed |= !sorted;
  if (!sorted) return;
  for (size_t i = 0; i < attributes->n_map; i++) sorted[i] = attributes->map[i];
  qsort((void *)sorted, attributes->n_map, sizeof(void *), compare_attributes);
  hlo_print_key(out, "frontend_attributes");
  for (size_t i = 0; i < attributes->n_map; i++) {
    buffer_add_char(out, i ? ',' : '{');
    buffer_add_string(out, sorted[i]->key);
    buffer_add_char(out, '=');
    hlo_print_json_or_quoted(out, text_from(sorted[i]->value));
  }
  buffer_add_char(out, '}');
  free((void *)sorted);
}

// XLA's lexer takes anything in balanced braces for a JSON object.
static bool is_in_braces(Text text) {
  if (!text_starts_with(text, "{")) return false;
  size_t depth = 0;
  bool in_string = false;
  for (size_t i = 0; i < text.size; i++) {
    const char c = text.data[i];
    if (in_string && c == '\\') i++;
    in_string ^= c == '"';
    if (in_string) continue;
    depth += c == '{';
    if (c == '}' && --depth == 0) return i + 1 == text.size;
  }
  return false;
}

void hlo_print_json_or_quoted(Buffer *out, Text text) {
  if (is_in_braces(text)) {
    buffer_add(out, text);
  } else {
    hlo_print_quoted(out, text);
  }
}

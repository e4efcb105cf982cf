#include "facts/framework_op.h"

#include "base/number.h"

static bool is_lower(char c) { return c >= 'a' && c <= 'z'; }
static bool is_upper(char c) { return c >= 'A' && c <= 'Z'; }
static bool is_digit(char c) { return c >= '0' && c <= '9'; }
static bool is_word(char c) { return is_lower(c) || is_upper(c) || is_digit(c) || c == '_'; }

// [A-Za-z0-9.][A-Za-z0-9_./>-]*
bool is_tensorflow_op_name(Text name) {
  for (size_t i = 0; i < name.size; i++) {
    const char c = name.data[i];
    const bool inner_only = c == '_' || c == '/' || c == '>' || c == '-';
    if (inner_only ? i == 0 : !is_word(c) && c != '.') return false;
  }
  return name.size > 0;
}

// [A-Z_][a-zA-Z0-9_]*
bool is_tensorflow_op_type(Text type) {
  for (size_t i = 0; i < type.size; i++) {
    if (!is_word(type.data[i])) return false;
  }
  return type.size > 0 && (is_upper(type.data[0]) || type.data[0] == '_');
}

// [a-z_][a-z0-9_]*(\[.*\])?
bool is_jax_op_type(Text type) {
  const Text word = text_head(type, text_find_char(type, '['));
  for (size_t i = 0; i < word.size; i++) {
    if (!is_word(word.data[i]) || is_upper(word.data[i])) return false;
  }
  if (word.size == 0 || is_digit(word.data[0])) return false;
  return word.size == type.size ||
         (text_ends_with(type, "]") && text_find_char(type, '\n') == NOT_FOUND);
}

// "a/b/add_3" has the type "add".
static Text type_in_name(Text name) {
  const Text last = text_skip(name, text_find_last_char(name, '/') + 1);
  const size_t underscore = text_find_last_char(last, '_');
  int64_t number = 0;
  const bool numbered =
      underscore != NOT_FOUND && text_to_int(text_skip(last, underscore + 1), &number);
  return numbered ? text_head(last, underscore) : last;
}

FrameworkOp framework_op_split(Text string) {
  static const char *const copies[] = {"MemcpyHToD", "MemcpyDToH", "MemcpyDToD", "MemcpyHToH"};
  if (!string.data) string = TEXT_OF("");
  const FrameworkOp unknown = {FRAMEWORK_UNKNOWN, string, TEXT_OF("")};
  const size_t colon = text_find_char(string, ':');
  if (colon == NOT_FOUND) {
    for (size_t i = 0; i < COUNT_OF(copies); i++) {
      if (text_starts_with_any_case(string, copies[i])) {
        return (FrameworkOp){FRAMEWORK_MEMCPY, string, text_from(copies[i])};
      }
    }
    return unknown;
  }

  const Text name = text_head(string, colon);
  const Text rest = text_skip(string, colon + 1);
  if (text_is(name, "Iterator"))
    return (FrameworkOp){FRAMEWORK_DATASET, string, TEXT_OF("Dataset")};
  if (is_tensorflow_op_type(rest) && is_tensorflow_op_name(name)) {
    return (FrameworkOp){FRAMEWORK_TENSORFLOW, name, rest};
  }
  const Text type = rest.size ? rest : type_in_name(name);
  if (is_jax_op_type(type)) {
    return (FrameworkOp){FRAMEWORK_JAX, name, text_head(type, text_find_char(type, '['))};
  }
  return rest.size ? unknown : (FrameworkOp){FRAMEWORK_TENSORFLOW, name, type};
}

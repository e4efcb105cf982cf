#include "facts/time/op_text.h"

#include "base/number.h"

static bool is_digit(char c) { return c >= '0' && c <= '9'; }
static bool is_word(char c) { return is_digit(c) || (c >= 'a' && c <= 'z'); }
static bool is_one_of(char c, const char *set) { return c && strchr(set, c); }

// Takes off what comes before the first of `stops` that stands outside all brackets, and the stop.
static Text take_until(Text *rest, const char *stops) {
  size_t end = 0;
  for (int64_t depth = 0; end < rest->size; end++) {
    const char c = rest->data[end];
    if (depth == 0 && is_one_of(c, stops)) break;
    depth += is_one_of(c, "([{") - is_one_of(c, ")]}");
  }
  const Text taken = text_head(*rest, end);
  *rest = text_skip(*rest, end + 1);
  return taken;
}

// What follows the first `marker`; empty if there is none.
static Text after(Text text, const char *marker) {
  const size_t at = text_find(text, marker);
  return at == NOT_FOUND ? NO_TEXT : text_skip(text, at + strlen(marker));
}

// Takes off the next run of digits. False if there is none.
static bool take_number(Text *rest, double *number) {
  size_t at = 0;
  while (at < rest->size && !is_digit(rest->data[at])) at++;
  if (at == rest->size) return false;
  for (*number = 0; at < rest->size && is_digit(rest->data[at]); at++) {
    *number = *number * 10 + (rest->data[at] - '0');
  }
  *rest = text_skip(*rest, at);
  return true;
}

static double product_of_numbers(Text text) {
  double product = 1;
  for (double number = 0; take_number(&text, &number);) product *= number;
  return product;
}

static int64_t count_of_numbers(Text text) {
  int64_t count = 0;
  for (double number = 0; take_number(&text, &number);) count++;
  return count;
}

OpText op_text_split(Text text) {
  Text rest = after(text, " = ");
  take_until(&rest, " ");
  OpText parts = {.opcode = take_until(&rest, "(")};
  parts.operands = take_until(&rest, ")");
  parts.attributes = rest;
  return parts;
}

Text op_text_first_operand(const OpText *text) {
  Text rest = after(text->operands, "%");
  return take_until(&rest, ", ");
}

// The first number in a type's name is its width: f32, bf16, f8e4m3fn. A token has none.
static double type_bits(Text type) {
  double bits = text_is(type, "pred") ? 8 : 0;
  take_number(&type, &bits);
  return bits;
}

int64_t op_text_operand_bytes(const OpText *text) {
  if (text_find_char(text->operands, '[') == NOT_FOUND) return NO_INT;
  double bits = 0;
  Text rest = text->operands;
  for (size_t open = 0; (open = text_find_char(rest, '[')) != NOT_FOUND;) {
    size_t first = open;
    while (first > 0 && is_word(rest.data[first - 1])) first--;
    const Text type = {rest.data + first, open - first};
    rest = text_skip(rest, open + 1);
    bits += type_bits(type) * product_of_numbers(take_until(&rest, "]"));
  }
  return saturate_to_int(bits / 8);
}

ReplicaGroups op_text_replica_groups(const OpText *text) {
  Text rest = after(text->attributes, "replica_groups=");
  if (text_starts_with(rest, "[")) {
    rest = text_skip(rest, 1);
    const Text counts = take_until(&rest, "]");
    return (ReplicaGroups){saturate_to_int(product_of_numbers(after(counts, ","))),
                           saturate_to_int(product_of_numbers(counts))};
  }
  if (!text_starts_with(rest, "{")) return (ReplicaGroups){0};
  const Text groups = take_until(&rest, ", ");
  return (ReplicaGroups){count_of_numbers(text_head(groups, text_find_char(groups, '}'))),
                         count_of_numbers(groups)};
}

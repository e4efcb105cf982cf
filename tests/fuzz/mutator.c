// Changes one field deep inside a protobuf and corrects the lengths around it. Changed bytes alone
// would nearly always be refused at the top.
#include <stdlib.h>

#include "base/number.h"
#include "driver.h"

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t max_size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed);

enum { MAX_DEPTH = 12, MAX_GROWTH = 32 };

static uint64_t below(uint64_t *state, uint64_t limit) {
  *state = *state * 6364136223846793005U + 1442695040888963407U;
  return (*state >> 32) * limit >> 32;
}

static uint64_t other_number(uint64_t *state, uint64_t value) {
  const uint64_t power = (uint64_t)1 << below(state, 64);
  const uint64_t choices[] = {0,
                              below(state, 40),
                              value + 1,
                              value - 1,
                              0 - value,
                              value * 2,
                              value ^ power,
                              power,
                              power - 1,
                              INT64_MAX,
                              INT64_MAX + (uint64_t)1,
                              UINT64_MAX};
  return choices[below(state, COUNT_OF(choices))];
}

static void add_mutated_bytes(Buffer *out, Text bytes) {
  uint8_t *copy = calloc(bytes.size + MAX_GROWTH, 1);
  if (!copy) abort();
  if (bytes.size) memcpy(copy, bytes.data, bytes.size);
  buffer_add(out,
             (Text){(char *)copy, LLVMFuzzerMutate(copy, bytes.size, bytes.size + MAX_GROWTH)});
  free(copy);
}

// 0 if the bytes are not a message.
static size_t count_fields(Text message) {
  size_t count = 0;
  Wire wire = wire_over(message);
  for (WireField field; wire_next(&wire, &field);) count++;
  return wire_at_end(&wire) ? count : 0;
}

static void mutate(Buffer *out, Text message, int depth, uint64_t *state);

static void mutate_field(Buffer *out, const WireField *field, Text whole, int depth,
                         uint64_t *state) {
  const uint64_t choice = below(state, 24);
  if (choice == 0) return;
  if (choice == 1) buffer_add(out, whole);
  if (choice == 2) {
    buffer_add_char(out, (char)WIRE_TAG(1 + below(state, 15), field->tag & 7));
    buffer_add(out, text_skip(whole, 1));
  } else if ((field->tag & 7) == WIRE_VARINT) {
    put_number(out, field->tag, other_number(state, field->value));
  } else if ((field->tag & 7) == WIRE_BYTES) {
    Buffer inner = {0};
    mutate(&inner, field->bytes, depth + 1, state);
    move_message(out, field->tag, &inner);
  } else {
    buffer_add(out, text_head(whole, whole.size - 2));
    for (int i = 0; i < 2; i++) buffer_add_char(out, (char)other_number(state, 0x7f));
  }
}

static void mutate(Buffer *out, Text message, int depth, uint64_t *state) {
  const size_t count = count_fields(message);
  if (count == 0 || depth == MAX_DEPTH || below(state, 24) == 0) {
    add_mutated_bytes(out, message);
    return;
  }
  // Half the time by size, so that the large parts get their share.
  const bool by_size = below(state, 2);
  const size_t chosen = below(state, by_size ? message.size : count);
  Wire wire = wire_over(message);
  WireField field;
  size_t start = 0;
  for (size_t i = 0; wire_next(&wire, &field); i++) {
    const size_t end = (size_t)((const char *)wire.pos - message.data);
    const Text whole = {message.data + start, end - start};
    if (by_size ? start <= chosen && chosen < end : i == chosen) {
      mutate_field(out, &field, whole, depth, state);
    } else {
      buffer_add(out, whole);
    }
    start = end;
  }
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed) {
  uint64_t state = seed;
  for (uint64_t left = 1 + below(&state, 3); left; left--) {
    Buffer out = {0};
    mutate(&out, (Text){(const char *)data, size}, 0, &state);
    if (out.size && out.size <= max_size) memcpy(data, out.data, size = out.size);
    buffer_free(&out);
  }
  return size;
}

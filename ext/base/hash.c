#include "base/hash.h"

const char hash_anchor = 0;

uint64_t hash_text(Text text) {
  const uint64_t secret = hash_int(0);
  uint64_t state = secret * 0x9e3779b97f4a7c15U + text.size;
  uint64_t words[2] = {0, 0};
  if (text.size >= sizeof words) {
    for (size_t at = 0; at + sizeof words < text.size; at += sizeof words) {
      memcpy(words, text.data + at, sizeof words);
      state = hash_mix(words[0] ^ secret, words[1] ^ state);
    }
    memcpy(words, text.data + text.size - sizeof words, sizeof words);
  } else if (text.size >= sizeof words[0]) {
    memcpy(&words[0], text.data, sizeof words[0]);
    memcpy(&words[1], text.data + text.size - sizeof words[1], sizeof words[1]);
  } else {
    for (size_t i = 0; i < text.size; i++) words[0] = words[0] << 8 | (uint8_t)text.data[i];
  }
  return hash_mix(hash_mix(words[0] ^ secret, words[1] ^ state), 0xd6e8feb86659fd93U);
}

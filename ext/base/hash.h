// Hashes that change with the load address, so that a file cannot be built to collide.
// No result may depend on a hash value or on the order of a hash table.
#pragma once

#include "base/text.h"

extern const char hash_anchor;

static inline uint64_t hash_mix(uint64_t a, uint64_t b) {
  __extension__ const unsigned __int128 product = (unsigned __int128)a * b;
  return (uint64_t)product ^ (uint64_t)(product >> 64);
}

static inline uint64_t hash_int(uint64_t value) {
  const uint64_t once = hash_mix(value ^ (uintptr_t)&hash_anchor, 0x9e3779b97f4a7c15U);
  return hash_mix(once, 0xd6e8feb86659fd93U);
}

uint64_t hash_text(Text text);

// Row numbers by the hash of a key. It keeps no keys: SQLite checks each row that it is given.
#pragma once

#include "base/map.h"

typedef struct Chains {
  uint64_t *hashes;  // By row.
  uint32_t *next;    // By row; NO_INDEX ends a chain.
  uint32_t *slots;   // 1 + the first row of a chain, or 0.
  size_t mask;
} Chains;

// Rows of one hash are chained in ascending order. It takes over `hashes`, also when it runs out of
// memory and returns false.
bool chains_build(Chains *chains, uint64_t *hashes, size_t count);

// NO_INDEX if no row has the hash.
uint32_t chains_first(const Chains *chains, uint64_t hash);
void chains_free(Chains *chains);

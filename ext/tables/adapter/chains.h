// Row numbers by the hash of a key. It keeps no keys: SQLite checks each row that it is given.
#pragma once

#include "base/map.h"

typedef struct Chains {
  IntMap first;
  uint32_t *next;  // By row; NO_INDEX ends a chain.
} Chains;

// Rows of one hash are chained in ascending order. False when out of memory.
bool chains_build(Chains *chains, const uint64_t *hashes, size_t count);
void chains_free(Chains *chains);

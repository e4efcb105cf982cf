#include "tables/adapter/chains.h"

static uint32_t *slot_of(const Chains *chains, uint64_t hash) {
  size_t at = hash_int(hash) & chains->mask;
  while (chains->slots[at] && chains->hashes[chains->slots[at] - 1] != hash)
    at = (at + 1) & chains->mask;
  return &chains->slots[at];
}

bool chains_build(Chains *chains, uint64_t *hashes, size_t count) {
  size_t size = 1;
  while (size <= 2 * count) size *= 2;
  chains->hashes = hashes;
  chains->mask = size - 1;
  chains->next = count < NO_INDEX ? alloc_zeroed(count, sizeof *chains->next) : NULL;
  chains->slots = chains->next ? alloc_zeroed(size, sizeof *chains->slots) : NULL;
  if (!chains->slots) {
    chains_free(chains);
    return false;
  }
  for (uint32_t row = (uint32_t)count; row-- > 0;) {
    uint32_t *slot = slot_of(chains, hashes[row]);
    chains->next[row] = *slot - 1;
    *slot = row + 1;
  }
  return true;
}

uint32_t chains_first(const Chains *chains, uint64_t hash) { return *slot_of(chains, hash) - 1; }

void chains_free(Chains *chains) {
  free(chains->hashes);
  free(chains->next);
  free(chains->slots);
  *chains = (Chains){0};
}

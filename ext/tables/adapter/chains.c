#include "tables/adapter/chains.h"

bool chains_build(Chains *chains, const uint64_t *hashes, size_t count) {
  chains->next = count < NO_INDEX ? alloc_zeroed(count, sizeof *chains->next) : NULL;
  bool ok = chains->next;
  for (uint32_t row = (uint32_t)count; ok && row-- > 0;) {
    chains->next[row] = int_map_get(&chains->first, hashes[row]);
    ok = int_map_put(&chains->first, hashes[row], row);
  }
  if (!ok) chains_free(chains);
  return ok;
}

void chains_free(Chains *chains) {
  int_map_free(&chains->first);
  free(chains->next);
  chains->next = NULL;
}

// The 64-bit HighwayHash, with the key of the Riegeli format.
#pragma once

#include "base/text.h"

enum { HIGHWAY_LANES = 4, HIGHWAY_PACKET_BYTES = 32 };

typedef struct HighwayHash {
  uint64_t v0[HIGHWAY_LANES];
  uint64_t v1[HIGHWAY_LANES];
  uint64_t mul0[HIGHWAY_LANES];
  uint64_t mul1[HIGHWAY_LANES];
  uint8_t pending[HIGHWAY_PACKET_BYTES];
  size_t pending_size;
} HighwayHash;

HighwayHash highway_start(void);
void highway_add(HighwayHash *hash, Text bytes);
uint64_t highway_finish(HighwayHash *hash);

static inline uint64_t little_endian_64(const uint8_t *bytes) {
  uint64_t value = 0;
  memcpy(&value, bytes, sizeof value);
#if __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__
  value = __builtin_bswap64(value);
#endif
  return value;
}

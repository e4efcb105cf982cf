#include "source/highway_hash.h"

static uint64_t swap_halves(uint64_t word) { return word << 32 | word >> 32; }

HighwayHash highway_start(void) {
  static const uint8_t key[] = "Riegeli/records\nRiegeli/records\n";
  HighwayHash hash = {
      .mul0 = {0xdbe6d5d5fe4cce2f, 0xa4093822299f31d0, 0x13198a2e03707344, 0x243f6a8885a308d3},
      .mul1 = {0x3bd39e10cb0ef593, 0xc0acf169b5f18a8c, 0xbe5466cf34e90c6c, 0x452821e638d01377},
  };
  for (size_t i = 0; i < HIGHWAY_LANES; i++) {
    const uint64_t word = little_endian_64(key + 8 * i);
    hash.v0[i] = hash.mul0[i] ^ word;
    hash.v1[i] = hash.mul1[i] ^ swap_halves(word);
  }
  return hash;
}

// Shuffles the 16 bytes of two lanes and adds them to two others.
static inline void add_shuffled(const uint64_t *from, uint64_t *to) {
  static const uint8_t order[16] = {3, 12, 2, 5, 14, 1, 15, 0, 11, 4, 10, 13, 9, 6, 8, 7};
  uint64_t shuffled[2] = {0};
#pragma GCC unroll 16
  for (size_t i = 0; i < sizeof order; i++) {
    const uint64_t byte = from[order[i] / 8] >> (order[i] % 8 * 8) & 0xff;
    shuffled[i / 8] |= byte << (i % 8 * 8);
  }
  to[0] += shuffled[0];
  to[1] += shuffled[1];
}

static void mix(HighwayHash *hash, const uint64_t *lanes) {
  for (size_t i = 0; i < HIGHWAY_LANES; i++) {
    hash->v1[i] += hash->mul0[i] + lanes[i];
    hash->mul0[i] ^= (hash->v1[i] & UINT32_MAX) * (hash->v0[i] >> 32);
    hash->v0[i] += hash->mul1[i];
    hash->mul1[i] ^= (hash->v0[i] & UINT32_MAX) * (hash->v1[i] >> 32);
  }
  for (size_t i = 0; i < HIGHWAY_LANES; i += 2) {
    add_shuffled(&hash->v1[i], &hash->v0[i]);
    add_shuffled(&hash->v0[i], &hash->v1[i]);
  }
}

static void mix_packet(HighwayHash *hash, const uint8_t *packet) {
  uint64_t lanes[HIGHWAY_LANES];
  for (size_t i = 0; i < HIGHWAY_LANES; i++) lanes[i] = little_endian_64(packet + 8 * i);
  mix(hash, lanes);
}

void highway_add(HighwayHash *hash, Text bytes) {
  while (bytes.size) {
    const Text part = text_head(bytes, HIGHWAY_PACKET_BYTES - hash->pending_size);
    bytes = text_skip(bytes, part.size);
    if (part.size == HIGHWAY_PACKET_BYTES) {
      mix_packet(hash, (const uint8_t *)part.data);
      continue;
    }
    memcpy(hash->pending + hash->pending_size, part.data, part.size);
    hash->pending_size = (hash->pending_size + part.size) % HIGHWAY_PACKET_BYTES;
    if (hash->pending_size == 0) mix_packet(hash, hash->pending);
  }
}

static uint64_t rotate_32(uint32_t word, size_t by) { return word << by | word >> (32 - by); }

// The last 1 to 31 bytes: whole 32-bit words in place, and the odd bytes in a slot of their own.
static void mix_remainder(HighwayHash *hash) {
  const size_t size = hash->pending_size;
  for (size_t i = 0; i < HIGHWAY_LANES; i++) {
    hash->v0[i] += (uint64_t)size << 32 | size;
    hash->v1[i] = rotate_32((uint32_t)(hash->v1[i] >> 32), size) << 32 |
                  rotate_32((uint32_t)hash->v1[i], size);
  }
  const size_t odd = size % 4;
  uint8_t packet[HIGHWAY_PACKET_BYTES] = {0};
  memcpy(packet, hash->pending, size - odd);
  if (size >= 16) {
    memcpy(packet + 28, hash->pending + size - 4, 4);
  } else if (odd) {
    packet[16] = hash->pending[size - odd];
    packet[17] = hash->pending[size - odd + odd / 2];
    packet[18] = hash->pending[size - 1];
  }
  mix_packet(hash, packet);
}

uint64_t highway_finish(HighwayHash *hash) {
  enum { FINAL_ROUNDS = 4 };
  if (hash->pending_size) mix_remainder(hash);
  for (int round = 0; round < FINAL_ROUNDS; round++) {
    uint64_t lanes[HIGHWAY_LANES];
    for (size_t i = 0; i < HIGHWAY_LANES; i++) lanes[i] = swap_halves(hash->v0[i ^ 2]);
    mix(hash, lanes);
  }
  return hash->v0[0] + hash->v1[0] + hash->mul0[0] + hash->mul1[0];
}

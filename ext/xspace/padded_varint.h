// Varints read a word at a time, for the scanner's hot loop. They may read into a window's padding,
// so the caller checks that the position returned is in bounds; that of an overlong one never is.
#pragma once

#include "base/inlining.h"
#include "base/text.h"

// Joins the low seven bits of each byte.
ALWAYS_INLINE uint64_t join_septets(uint64_t word, bool bmi2) {
  const uint64_t septets = 0x7f7f7f7f7f7f7f7fU;
#ifdef __x86_64__
  if (bmi2) {
    __asm__("pext %2, %1, %0" : "=r"(word) : "r"(word), "r"(septets));
    return word;
  }
#endif
  (void)bmi2;
  word &= septets;
  word = (word & 0x007f007f007f007fU) | (word & 0x7f007f007f007f00U) >> 1;
  word = (word & 0x00003fff00003fffU) | (word & 0x3fff00003fff0000U) >> 2;
  return (word & 0x000000000fffffffU) | (word & 0x0fffffff00000000U) >> 4;
}

// Has no branch on the length, up to eight bytes.
ALWAYS_INLINE const uint8_t *padded_varint(const uint8_t *p, const uint8_t *end, uint64_t *out,
                                           bool bmi2) {
  uint64_t word = 0;
  memcpy(&word, p, sizeof word);
#if __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__
  word = __builtin_bswap64(word);
#endif
  const uint64_t stops = ~word & 0x8080808080808080U;
  *out = join_septets(word & (stops ^ (stops - 1)), bmi2);
  if (__builtin_expect(stops != 0, 1)) return p + (unsigned)__builtin_ctzll(stops) / 8 + 1;
  *out |= (uint64_t)(p[8] & 0x7f) << 56;
  if (p[8] < 0x80) return p + 9;
  *out |= (uint64_t)p[9] << 63;
  return p[9] < 0x80 ? p + 10 : end + 1;
}

// For lengths and ids, which are nearly always short.
ALWAYS_INLINE const uint8_t *short_varint(const uint8_t *p, const uint8_t *end, uint64_t *out) {
  if (p[0] < 0x80) {
    *out = p[0];
    return p + 1;
  }
  if (p[1] >= 0x80) return padded_varint(p, end, out, false);
  *out = (uint64_t)(p[0] & 0x7f) | (uint64_t)p[1] << 7;
  return p + 2;
}

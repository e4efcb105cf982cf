#include "base/cpu.h"

#ifdef __x86_64__

#include <cpuid.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "base/text.h"

enum { ZEN_3_FAMILY = 0x19 };

static bool system_saves_avx_registers(void) {
  enum { SSE_AND_AVX = 6 };
  unsigned low = 0;
  unsigned high = 0;
  __asm__ volatile("xgetbv" : "=a"(low), "=d"(high) : "c"(0));
  return (low & SSE_AND_AVX) == SSE_AND_AVX;
}

static bool probe(void) {
  unsigned a = 0;
  unsigned b = 0;
  unsigned c = 0;
  unsigned d = 0;
  if (text_is(text_from(getenv("XPROF_PORTABLE")), "1")) return false;
  const unsigned wanted = bit_BMI | bit_BMI2 | bit_AVX2;
  if (!__get_cpuid_count(7, 0, &a, &b, &c, &d) || (b & wanted) != wanted) return false;
  __cpuid(1, a, b, c, d);
  if (!(c & bit_OSXSAVE) || !system_saves_avx_registers()) return false;
  __cpuid(0, a, b, c, d);
  if (b == signature_INTEL_ebx) return true;
  // AMD's older processors run `pext` in microcode, slower than shifts.
  __cpuid(1, a, b, c, d);
  return (a >> 8 & 0xf) + (a >> 20 & 0xff) >= ZEN_3_FAMILY;
}

bool cpu_has_avx2_and_bmi2(void) {
  enum { UNKNOWN, NO, YES };
  static atomic_int answer;
  if (atomic_load(&answer) == UNKNOWN) atomic_store(&answer, probe() ? YES : NO);
  return atomic_load(&answer) == YES;
}

#else

bool cpu_has_avx2_and_bmi2(void) { return false; }

#endif

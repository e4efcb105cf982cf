#include "base/cpu.h"

#ifdef __x86_64__

#include <cpuid.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "base/text.h"

enum { ZEN_3_FAMILY = 0x19 };

static bool probe(void) {
  unsigned a = 0;
  unsigned b = 0;
  unsigned c = 0;
  unsigned d = 0;
  if (text_is(text_from(getenv("XPROF_PORTABLE")), "1")) return false;
  if (!__get_cpuid_count(7, 0, &a, &b, &c, &d) || !(b & bit_BMI) || !(b & bit_BMI2)) return false;
  __cpuid(0, a, b, c, d);
  if (b == signature_INTEL_ebx) return true;
  // AMD's older processors run `pext` in microcode, slower than shifts.
  __cpuid(1, a, b, c, d);
  return (a >> 8 & 0xf) + (a >> 20 & 0xff) >= ZEN_3_FAMILY;
}

bool cpu_has_fast_bmi2(void) {
  enum { UNKNOWN, NO, YES };
  static atomic_int answer;
  if (atomic_load(&answer) == UNKNOWN) atomic_store(&answer, probe() ? YES : NO);
  return atomic_load(&answer) == YES;
}

#else

bool cpu_has_fast_bmi2(void) { return false; }

#endif

// Small arithmetic helpers. The build uses -fwrapv, so sums of hostile values wrap, not trap.
#pragma once

#include <math.h>
#include <stdint.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

// "Unknown" in a row of a table; both read as NULL in SQL.
#define NO_INT INT64_MIN
#define NO_REAL ((double)NAN)

// -1, 0 or 1, for qsort comparators.
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

static inline int64_t min_int(int64_t a, int64_t b) { return a < b ? a : b; }
static inline int64_t max_int(int64_t a, int64_t b) { return a > b ? a : b; }

// 0 for NaN, and for a magnitude that no measurement has. Sums and ratios of what is left stay
// finite, which JSON needs.
static inline double plausible_real(double value) {
  return fabs(value) >= 1e-100 && fabs(value) <= 1e100 ? value : 0;
}

// Truncates towards zero. A plain cast is undefined for NaN and out of range.
static inline int64_t saturate_to_int(double value) {
  if (value >= 0x1p63) return INT64_MAX;
  if (value <= -0x1p63) return -INT64_MAX;
  return isnan(value) ? 0 : (int64_t)value;
}

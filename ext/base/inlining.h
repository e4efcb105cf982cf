// For the few functions that run once per event or per row.
#pragma once

#define ALWAYS_INLINE static inline __attribute__((always_inline))

// For their rare paths, so that the usual one needs fewer registers.
#define OUT_OF_LINE __attribute__((noinline))

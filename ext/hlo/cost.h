// XProf's cost model for GPU ops, quirks included: it weighs element-wise ops by their latency and
// gives most library calls nothing. work.h has the true figures.
#pragma once

#include "hlo/module.h"

// Per execution; 0 where unknown.
typedef struct HloCost {
  int64_t model_flops;
  int64_t device_flops;  // Fewer, where the device is faster on narrow types.
  int64_t bytes;
  int64_t bytes_read;  // Like the next, in memory space 0 only. Their sum often is not `bytes`.
  int64_t bytes_written;
} HloCost;

// How many times faster than on 16-bit operands a device is.
typedef struct HloSpeedups {
  double bits8;
  double bits4;
} HloSpeedups;

// The first call costs the whole module. It fails only when out of memory or interrupted.
bool hlo_cost(const HloInstruction *instruction, HloSpeedups speedups, HloCost *out, Error *err);

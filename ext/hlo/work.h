// The work that an instruction really does, whatever the device. cost.h has XProf's figures.
#pragma once

#include "hlo/gemm.h"

// Per execution. NO_REAL where unknown. An instruction that only runs others (while, call,
// conditional) has neither figure.
typedef struct HloWork {
  double flops;  // 2 per multiply-add, 1 per element of an element-wise op.
  double bytes;  // Read and written, each byte once.
  HloGemm gemm;  // The largest one, for a fusion with several.
} HloWork;

// The first call analyses the whole module. It fails only when out of memory or interrupted.
bool hlo_work(const HloInstruction *instruction, HloWork *out, Error *err);

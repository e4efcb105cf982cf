// The work that an instruction really does, whatever the device. cost.h has XProf's figures.
#pragma once

#include "hlo/module.h"

// A matrix product, or a convolution as the product it amounts to: m output positions (times the
// images), n output features, k inputs for each output, and a batch for each feature group.
typedef struct HloGemm {
  // "matmul", "convolution", "convolution_backward_input" or "convolution_backward_filter";
  // NULL if the instruction holds none.
  const char *kind;
  int64_t m;
  int64_t n;
  int64_t k;
  int64_t batch;
  const char *dtype;  // Of the wider operand: "bf16".
  int dtype_bits;
  double flops;  // 2 * batch * m * n * k, less what a convolution's padding saves.
} HloGemm;

// Per execution. NO_REAL where unknown. An instruction that only runs others (while, call,
// conditional) has none of its own.
typedef struct HloWork {
  double flops;  // 2 per multiply-add, 1 per element of an element-wise op.
  double bytes;  // Read and written, each byte once.
  HloGemm gemm;  // The largest one, for a fusion with several.
} HloWork;

// The first call analyses the whole module. It fails only when out of memory or interrupted.
bool hlo_work(const HloInstruction *instruction, HloWork *out, Error *err);

// Matrix products, in every form that XLA gives them.
#pragma once

#include "hlo/module.h"

// A matrix product, or a convolution as the product it amounts to: m output positions (times the
// images), n output features, k inputs for each output, and a batch for each feature group.
// A backward convolution has the sizes of its forward one, and attention those of its scores.
typedef struct HloGemm {
  // "matmul", "convolution", "convolution_backward_input", "convolution_backward_filter",
  // "attention" or "attention_backward"; NULL if the instruction holds none.
  const char *kind;
  int64_t m;
  int64_t n;
  int64_t k;
  int64_t batch;
  const char *dtype;  // Of the wider operand: "bf16".
  int dtype_bits;
  double flops;  // 2 * batch * m * n * k, for each product, less what padding or a mask saves.
} HloGemm;

// For a dot, a convolution or a library call. To look into fusions too, use hlo_work.
HloGemm hlo_gemm(const HloInstruction *instruction);

// The ops that ran and that are, or hold, a matrix product or a convolution.
#pragma once

#include "facts/activity.h"
#include "hlo/work.h"

typedef struct GemmOp {
  Op op;
  HloGemm gemm;  // Without the op's module, only `kind` and `flops` are known.
} GemmOp;

typedef ARRAY(GemmOp) GemmOps;

const GemmOps *gemm_ops_of(Profile *profile, Error *err);

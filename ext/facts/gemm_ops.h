// The ops that ran and that are, or hold, a matrix product or a convolution.
#pragma once

#include "facts/op_details.h"
#include "hlo/work.h"

typedef struct GemmOp {
  OpDetails details;
  HloGemm gemm;  // Without the op's module, only `kind` and `flops` are known.
} GemmOp;

typedef ARRAY(GemmOp) GemmOps;

const GemmOps *gemm_ops_of(Profile *profile, Error *err);

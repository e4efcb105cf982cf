// Custom calls into cuBLAS, cuDNN and oneDNN. ROCm's libraries go by NVIDIA's names.
#pragma once

#include "hlo/module.h"

typedef enum HloLibraryCall {
  HLO_OPAQUE_CALL,  // Also any instruction that is no custom call.
  HLO_CUBLAS_GEMM,
  HLO_CUBLASLT_MATMUL,
  HLO_CUDNN_FORWARD,
  HLO_CUDNN_BACKWARD_INPUT,
  HLO_CUDNN_BACKWARD_FILTER,
  HLO_ONEDNN_MATMUL,
  HLO_ONEDNN_CONVOLUTION,
} HloLibraryCall;

HloLibraryCall hlo_library_call(const HloInstruction *instruction);

// The backend config of a library call: JSON, or empty.
Text hlo_library_config(const HloInstruction *call);

// The product of the dimensions that a JSON array lists.
double hlo_listed_product(const HloShape *shape, Text json_array);

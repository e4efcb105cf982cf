// cuDNN's fused attention, as the matrix products that it holds.
#pragma once

#include "hlo/gemm.h"

// Of kind NULL if the instruction is no such call, or if its work depends on the data.
HloGemm hlo_attention(const HloInstruction *call);

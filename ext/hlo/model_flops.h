// The FLOPs of one instruction in XProf's cost model. See cost.h.
#pragma once

#include "hlo/module.h"

// A caller adds it up like any other number.
enum { HLO_UNKNOWN_COST = -1 };

// Not for fusions and control flow, which take theirs from other instructions.
double hlo_model_flops(const HloInstruction *op, const double callee_flops[2]);

// Whether the model knows a custom call. It does not know the plain cuBLAS GEMM.
bool hlo_is_modelled_call(const HloInstruction *call);

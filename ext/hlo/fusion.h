// How much of each fused instruction's result its fusion needs, by XLA's estimate for GPUs.
#pragma once

#include "hlo/module.h"

typedef struct HloUse {
  // 0.5 if a slice takes half of it; 2 if it is computed anew for two consumers.
  float utilization;
  double bytes_read;  // Of a parameter or a constant: the part that is needed, at most once.
} HloUse;

// One for each instruction of the module; zero outside fusions. NULL on failure.
const HloUse *hlo_fusion_uses(const HloModule *module, Error *err);

// The bytes that a fusion reads of one operand.
double hlo_fusion_read(const HloUse *uses, const HloInstruction *fusion, size_t operand);

// The bytes that it writes of one result, where an update in place counts only the update.
double hlo_fusion_written(const HloInstruction *fusion, size_t result);

// The elements of a tuple result, or 1.
static inline size_t hlo_result_count(const HloInstruction *instruction) {
  return hlo_is_tuple(instruction->shape) ? instruction->shape->n_tuple_shapes : 1;
}

static inline const HloShape *hlo_result(const HloInstruction *instruction, size_t index) {
  const HloShape *shape = instruction->shape;
  return hlo_is_tuple(shape) ? hlo_tuple_element(shape, (int64_t)index) : shape;
}

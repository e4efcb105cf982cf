// How much of each fused instruction's result its fusion needs.
#pragma once

#include "hlo/module.h"

typedef enum HloReading {
  HLO_AS_XLA,   // A value that two consumers compute anew is needed twice, and so are its inputs.
  HLO_AS_DATA,  // Nothing is needed more than once.
  HLO_READINGS,
} HloReading;

typedef struct HloUse {
  float share[HLO_READINGS];   // 0.5 if a slice takes half of it.
  double bytes[HLO_READINGS];  // Of a parameter or a constant: that share, up to the whole.
} HloUse;

// One for each instruction of the module; zero outside fusions. NULL on failure.
const HloUse *hlo_fusion_uses(const HloModule *module, Error *err);

// The bytes that a fusion reads of one operand.
double hlo_fusion_read(const HloUse *uses, const HloInstruction *fusion, size_t operand,
                       HloReading reading);

// The bytes that it writes of one result, where an update in place counts only the update.
double hlo_fusion_written(const HloInstruction *fusion, size_t result);

// The instruction whose data this one is, under another shape.
const HloInstruction *hlo_before_bitcasts(const HloInstruction *instruction);

// The elements of a tuple result, or 1.
static inline size_t hlo_result_count(const HloInstruction *instruction) {
  return hlo_is_tuple(instruction->shape) ? instruction->shape->n_tuple_shapes : 1;
}

static inline const HloShape *hlo_result(const HloInstruction *instruction, size_t index) {
  const HloShape *shape = instruction->shape;
  return hlo_is_tuple(shape) ? hlo_tuple_element(shape, (int64_t)index) : shape;
}

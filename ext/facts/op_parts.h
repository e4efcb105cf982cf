// What the ops of a TPU consist of, as XProf's op_profile lists it: first the children that the
// op's event type names, then the instructions of its fusion, each followed by its own parts.
#pragma once

#include "facts/op_metrics/op_metrics.h"

typedef struct OpPart {
  uint32_t record;    // Of the op, in op_metrics_of.
  uint32_t position;  // In `list`.
  uint32_t depth;     // 1 directly under the op.
  uint32_t rank;      // Among its siblings, from 1.
  uint32_t max_rank;  // The highest of it and of the parts that it lies in.
  uint32_t children;
  const OpRecord *description;  // One of these two.
  const HloInstruction *instruction;
} OpPart;

typedef struct OpParts {
  ARRAY(OpPart) list;
  Arena arena;
} OpParts;

const OpParts *op_parts_of(Profile *profile, Error *err);

// Each op that ran, with its place in the model and in the source, and the work that it does.
#pragma once

#include "facts/activity.h"

typedef struct OpDetails {
  Op op;
  Text scope;  // Every Text here is absent if unknown.
  Text primitive;
  const char *phase;
  Text file;
  int64_t line;       // Or NO_INT.
  Text shape;         // Of its result, without layout.
  const char *dtype;  // Of its matrix product, if the HLO was read and it has one; else NULL.
  double flops;       // These three per execution; NO_REAL if unknown.
  double bytes;
  double main_memory_bytes;
  double product_flops;  // The part of `flops` in matrix products. 0 on TPU.
} OpDetails;

typedef struct AllOpDetails {
  ARRAY(OpDetails) list;  // In the order of the activity's ops.
  Arena arena;
} AllOpDetails;

// Decodes no HLO for a TPU's ops, unless their events lack the source.
const AllOpDetails *op_details_of(Profile *profile, Error *err);

// SparseCore ops, which XProf shows as children of the TensorCore op that launched their module.
#pragma once

#include "facts/op_metrics/tpu_events.h"

typedef struct Offloader {
  Offload offload;
  uint32_t record;
} Offloader;

// The SparseCore planes must be loaded.
bool add_sparse_core_ops(OpMetrics *metrics, Profile *profile, const Offloader *offloaders,
                         size_t count, Error *err);

// How TensorFlow Serving was told to batch, from the snapshots of its metrics in the profile.
#pragma once

#include "xspace/profile.h"

typedef struct BatchingParameters {
  Text model;  // Without a version.
  int64_t threads;
  int64_t timeout_us;
  int64_t max_batch_size;
  int64_t max_enqueued_batches;
  Text allowed_batch_sizes;
} BatchingParameters;

typedef struct Batching {
  ARRAY(BatchingParameters) models;
  Arena arena;
} Batching;

const Batching *batching_of(Profile *profile, Error *err);

// One TensorCore's op times, summed by event type, and the stretch of time that XProf gives it.
#pragma once

#include "facts/op_metrics/tpu_events.h"

typedef struct Cover {
  int64_t first_ps;
  int64_t last_ps;
} Cover;

typedef struct TypeSum {
  OpTimes times;
  Cover cover;  // On the host's clock, of the events that are framework ops if their type is one.
  uint32_t type;
  bool has_offload;  // Of its first event: XProf keeps the SparseCore ops of that one only.
  Offload offload;
} TypeSum;

typedef struct TpuCore {
  Plane *plane;
  ARRAY(TypeSum) sums;  // For each op line, in the order of their first events.
  int64_t extent_ps;
} TpuCore;

// Fills a core of which only the plane is set. The caller frees `sums`.
bool tpu_core_measure(TpuCore *core, Error *err);

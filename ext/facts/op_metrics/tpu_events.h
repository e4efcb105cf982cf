// The events of a TPU's op line with their self times, as XProf nests them: in time order, on the
// device's clock. They are decoded on all cores and visited one at a time.
#pragma once

#include "facts/op_metrics/op_metrics.h"
#include "facts/timeline/groups.h"

// Ties a TensorCore op to the SparseCore module that it launched.
typedef struct Offload {
  uint64_t core;
  uint64_t start;
} Offload;

typedef struct TpuEvent {
  int64_t start_ps;  // These two on the host's clock.
  int64_t duration_ps;
  int64_t device_start_ps;
  OpTimes times;  // On the device's clock.
  int64_t group;
  Offload offload;
  uint32_t type;
  uint32_t index;
  bool has_offload;
  bool is_async;
  int8_t has_tf_op;  // By a stat of its own: 1 or 0; -1 if its type decides.
} TpuEvent;

typedef struct TpuVisitor {
  void *context;
  // Children come before their parent.
  bool (*visit)(void *context, const TpuEvent *event, Error *err);
  // Called first, and again if the line turns out to need sorting: forget its events so far.
  void (*start)(void *context);
  // If set, events without a group are left out, as from XProf's steps. Else all have NO_GROUP.
  const Groups *groups;
} TpuVisitor;

bool tpu_events_visit(const Line *line, const TpuVisitor *visitor, Error *err);

bool is_tpu_op_line(const Line *line);

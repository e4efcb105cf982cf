// The events of a TPU's op line with their self times, as XProf nests them: in time order, on the
// device's clock. They are decoded on all cores and visited in order.
#pragma once

#include "facts/op_metrics/op_metrics.h"
#include "facts/timeline/groups.h"

// Ties a TensorCore op to the SparseCore module that it launched.
typedef struct Offload {
  uint64_t core;
  uint64_t start;
} Offload;

// What few events have.
typedef struct TpuExtras {
  int64_t occurrences;
  int64_t min_ps;
  int64_t dma_stall_ps;
  double energy_j;
  Offload offload;
  bool has_offload;
  bool is_async;
  int8_t has_tf_op;  // By a stat of its own: 1 or 0; -1 if its type decides.
} TpuExtras;

typedef struct TpuEvent {
  int64_t start_ps;  // These two on the host's clock.
  int64_t duration_ps;
  int64_t device_start_ps;  // These four on the device's.
  int64_t time_ps;
  int64_t self_ps;
  int64_t normalized_ps;
  int64_t group;
  uint32_t type;
  uint32_t index;
  const TpuExtras *extras;  // May be NULL.
} TpuEvent;

static inline OpTimes tpu_event_times(const TpuEvent *event) {
  const TpuExtras *extras = event->extras;
  return (OpTimes){.occurrences = extras ? extras->occurrences : 1,
                   .time_ps = event->time_ps,
                   .self_ps = event->self_ps,
                   .min_ps = extras ? extras->min_ps : event->duration_ps,
                   .normalized_ps = event->normalized_ps,
                   .dma_stall_ps = extras ? extras->dma_stall_ps : 0,
                   .energy_j = extras ? extras->energy_j : 0};
}

// NULL if the event has none.
static inline const Offload *tpu_event_offload(const TpuEvent *event) {
  return event->extras && event->extras->has_offload ? &event->extras->offload : NULL;
}

typedef struct TpuVisitor {
  void *context;
  // Gets the events a stretch at a time. Children come before their parent.
  bool (*visit)(void *context, const TpuEvent *events, size_t count, Error *err);
  // Called first, and again if the line turns out to need sorting: forget its events so far.
  void (*start)(void *context);
  // If set, events without a group are left out, as from XProf's steps. Else all have NO_GROUP.
  const Groups *groups;
} TpuVisitor;

bool tpu_events_visit(const Line *line, const TpuVisitor *visitor, Error *err);

bool is_tpu_op_line(const Line *line);

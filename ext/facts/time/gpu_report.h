// The sums behind TraceLens's JAX analysis report, which judges a GPU's events by name alone.
#pragma once

#include "facts/time/occupancy.h"
#include "xspace/profile.h"

typedef struct GpuTimeline {
  Text device;
  TimeSplit split;
  int64_t comm_ps;
  int64_t memcpy_ps;
} GpuTimeline;

// The events of one GPU that share a name and an `hlo_op`.
typedef struct GpuEventGroup {
  Text device;
  Text name;
  Text hlo_op;
  const char *event_class;
  int64_t events;
  int64_t duration_ps;
} GpuEventGroup;

typedef struct GpuReport {
  ARRAY(GpuTimeline) timelines;  // Of the GPUs that have events.
  ARRAY(GpuEventGroup) groups;
  Arena arena;
} GpuReport;

const GpuReport *gpu_report_of(Profile *profile, Error *err);

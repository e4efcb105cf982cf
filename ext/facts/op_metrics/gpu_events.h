// The events of a host's GPUs, summed by everything that XProf tells them apart by. This one pass
// serves both the op records and the kernels.
#pragma once

#include "hlo/module.h"
#include "xspace/programs.h"

// The events of one plane that agree on a name and on these stats. NO_TEXT for an absent one.
typedef struct GpuEvents {
  Text name;
  ProgramId program;
  Text hlo_op;
  Text tf_op;
  Text kernel_details;
  Text equation;
  const HloInstruction *instruction;  // NULL if it is not found.

  const Line *first_line;
  uint32_t first_event;
  int64_t count;
  int64_t time_ps;
  int64_t min_ps;
  double flops;  // These three are sums of the stats.
  double bytes;
  double energy_j;

  // Of those that took any time, each cut to whole nanoseconds.
  int64_t timed_count;
  int64_t total_ns;
  int64_t min_ns;
  int64_t max_ns;
} GpuEvents;

typedef struct GpuSums {
  const Plane *plane;
  ARRAY(GpuEvents) list;  // In the order of their first events.
  // XProf measures a GPU's extent on the offsets, leaving out the lines' timestamps.
  int64_t first_offset_ps;
  int64_t last_offset_ps;
  Interner keys;
  Arena arena;
} GpuSums;

typedef ARRAY(GpuSums) GpuPlanes;

const GpuPlanes *gpu_planes_of(Profile *profile, Error *err);

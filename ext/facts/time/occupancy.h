// What a device is doing at each moment, given work that may overlap on several streams.
#pragma once

#include <stdint.h>

#include "base/array.h"

// Of two kinds of work at one time, the earlier in this list hides the later.
typedef enum WorkKind {
  WORK_COMPUTE,
  WORK_COMMUNICATION,
  WORK_MEMCPY,
  WORK_CONTROL,  // A loop or call, which spans the work in it. What is left of it is compute.
  WORK_NONE,
} WorkKind;

// A stretch of time, divided.
typedef struct TimeSplit {
  int64_t compute_ps;
  int64_t exposed_comm_ps;
  int64_t exposed_memcpy_ps;
  int64_t idle_ps;
} TimeSplit;

// A zeroed one is empty.
typedef struct Occupancy {
  int64_t start_ps;
  int64_t end_ps;
  TimeSplit total;                // Complete once it is closed.
  int64_t covered_ps[WORK_NONE];  // The union of each kind, whether hidden or not.

  int64_t until_ps[WORK_NONE];
  int64_t settled_ps;  // The segments reach this far.
  bool started;
  // A segment is a stretch of one kind. Every so many, a checkpoint holds the totals before it.
  ARRAY(int64_t) segment_starts;
  ARRAY(uint8_t) segment_kinds;
  ARRAY(TimeSplit) checkpoints;
} Occupancy;

// Work must come in order of its start. Both are false when out of memory.
bool occupancy_add(Occupancy *occupancy, WorkKind kind, int64_t start_ps, int64_t end_ps);
bool occupancy_close(Occupancy *occupancy);

// Once closed. Time before the first work and after the last is idle.
TimeSplit occupancy_between(const Occupancy *occupancy, int64_t start_ps, int64_t end_ps);

void occupancy_free(Occupancy *occupancy);

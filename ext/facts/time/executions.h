// When each program ran on a device. A TPU records that; elsewhere it is read from the ops.
#pragma once

#include "facts/activity.h"

typedef struct Execution {
  // A small number that stands for the program on this device. Work outside any XLA program counts
  // as one program, which has no name.
  uint32_t program;
  Text module;
  int64_t host_start_ps;
  int64_t start_ps;  // These two on the device's clock.
  int64_t end_ps;
  int64_t busy_ps;
} Execution;

typedef ARRAY(Execution) Executions;

// In order of their start.
bool executions_find(const Activity *activity, const ActiveDevice *device, Executions *out,
                     Error *err);

// The line on which a TPU records its executions, or NULL.
const Line *module_line(const Plane *plane);

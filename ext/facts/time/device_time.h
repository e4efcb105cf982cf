// Where each device's time went: one pass over its events that yields the breakdown, the gaps and
// the runs of collectives.
#pragma once

#include "facts/time/op_roles.h"
#include "facts/time/steps.h"

// A stretch in which the device had nothing to do.
typedef struct Gap {
  int64_t start_ps;  // On the host's axis.
  int64_t duration_ps;
  // More than 1 for the ticks between a TPU's consecutive ops, which are lumped together by step.
  int64_t count;
  const DeviceStep *step;  // The one that holds its middle, or NULL.
  int64_t correlation_id;  // GPU: of the event that ends it. Else NO_INT.
  bool within_program;     // The device had all the work it needed, so the host is not to blame.
} Gap;

// One execution of a collective on one device, on the device's clock.
typedef struct CollectiveRun {
  uint32_t op;
  const char *kind;
  int64_t start_ps;
  int64_t end_ps;      // NO_INT if the capture ended first.
  int64_t barrier_ps;  // Waiting at a TPU's barriers since the collective before.
  int64_t exposed_ps;
} CollectiveRun;

typedef struct StepTime {
  Text device;
  int64_t step;
  int64_t start_ps;
  TimeSplit split;
} StepTime;

typedef struct DeviceTime {
  Text device;
  int64_t start_ps;  // On the host's axis.
  TimeSplit split;
  int64_t comm_ps;
  int64_t memcpy_ps;
  StepRange steps;
  ARRAY(Gap) gaps;
  ARRAY(CollectiveRun) collectives;  // In order of their start.
} DeviceTime;

typedef struct DeviceTimes {
  const Activity *activity;
  OpRole *roles;
  ARRAY(DeviceTime) devices;  // As in the activity.
  ARRAY(StepTime) steps;
} DeviceTimes;

const DeviceTimes *device_times_of(Profile *profile, Error *err);

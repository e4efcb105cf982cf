// The steps that each device ran: marked ones where the profile has markers, else inferred ones.
#pragma once

#include "base/number.h"
#include "facts/activity.h"

typedef struct DeviceStep {
  Text device;  // Absent on a host that has markers but no device activity.
  int64_t number;
  int64_t position;
  Text name;  // Of the marker, or of the module that an inferred step is built around.
  bool inferred;
  int64_t start_ps;         // On the host's axis.
  int64_t device_start_ps;  // On the device's clock, like the duration.
  int64_t duration_ps;
  int64_t period_ps;  // Until the next step starts; NO_INT for the last.
} DeviceStep;

typedef ARRAY(DeviceStep) StepList;

// Steps in order of their start.
typedef struct StepRange {
  const DeviceStep *items;
  size_t count;
} StepRange;

typedef struct DeviceSteps {
  StepList all;
  StepRange *by_device;  // Parts of `all`, one for each of the activity's devices.
} DeviceSteps;

const DeviceSteps *device_steps_of(Profile *profile, Error *err);

// The last step to start by that time on the device's clock, unless it has ended; else NULL.
const DeviceStep *step_at(StepRange steps, int64_t time_ps);

// The same for times that ascend. `*begun` starts at 0 and counts the steps that have begun.
const DeviceStep *step_near(StepRange steps, int64_t time_ps, size_t *begun);

void steps_sort(StepList *steps);

static inline StepRange step_range(const StepList *steps) {
  return (StepRange){steps->items, steps->count};
}

static inline int64_t step_end(const DeviceStep *step) {
  return step->device_start_ps + step->duration_ps;
}

// Makes the step last until `end_ps` at least.
static inline void step_extend(DeviceStep *step, int64_t end_ps) {
  step->duration_ps = max_int(step->duration_ps, end_ps - step->device_start_ps);
}

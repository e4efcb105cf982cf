// A host's collectives: summed by device, and matched across its devices.
#pragma once

#include "facts/time/op_roles.h"

typedef struct Collective {
  ProgramId program;
  Text module;
  Text op;
  Message message;
} Collective;

typedef struct CollectiveTotals {
  Collective collective;
  Text device;
  int64_t executions;
  int64_t duration_ps;
  int64_t exposed_ps;
  int64_t barrier_ps;
} CollectiveTotals;

// One execution of a collective by this host's devices together. A device arrives when its part
// starts, less the time that it had waited at a barrier.
typedef struct CollectiveInstance {
  Collective collective;
  int64_t step;    // NO_INT outside the steps.
  int64_t repeat;  // How many came before it in the step.
  int64_t devices;
  Text last_device;
  int64_t last_arrival_ps;
  int64_t early_ps;  // By how much the devices arrived before the last one, summed.
  int64_t first_arrival_ps;
  int64_t end_ps;
  int64_t min_duration_ps;
} CollectiveInstance;

typedef struct Collectives {
  ARRAY(CollectiveTotals) totals;
  ARRAY(CollectiveInstance) instances;
} Collectives;

const Collectives *collectives_of(Profile *profile, Error *err);

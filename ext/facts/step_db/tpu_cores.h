// The cores of a host's TPUs, and how much of the time each chip is busy.
#pragma once

#include "xspace/profile.h"

typedef struct TpuCore {
  const Plane *plane;
  Text name;
  int64_t core_id;  // The id of its plane.
  bool is_sparse;
  int64_t device_ordinal;  // These two are NO_INT without a `core_details` stat.
  int64_t chip_id;
} TpuCore;

typedef ARRAY(TpuCore) TpuCores;

const TpuCores *tpu_cores_of(Profile *profile, Error *err);

// A core that does not say which chip it is on counts as a chip.
typedef struct ChipDuty {
  Text first_core;
  int64_t window_ps;
  int64_t busy_ps;  // On any of its cores.
  int64_t certainly_busy_ps;
} ChipDuty;

typedef ARRAY(ChipDuty) ChipDuties;

const ChipDuties *chip_duties_of(Profile *profile, Error *err);

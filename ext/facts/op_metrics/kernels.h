// A host's GPU kernels as XProf's kernel_stats groups them.
#pragma once

#include "xspace/profile.h"

// It has no padding, since it is part of a key.
typedef struct Launch {
  int64_t grid[3];
  int64_t block[3];
  int64_t registers;
  int64_t static_shared_bytes;
  int64_t dynamic_shared_bytes;
} Launch;

// Reads a `kernel_details` stat, such as "regs:32 grid:64,1,1 block:128,1,1 occ_pct:50".
Launch launch_parse(Text details, double *occupancy_percent);

typedef struct Kernel {
  Text name;
  Text op_name;
  Launch launch;
  bool uses_tensor_cores;
  bool op_is_eligible;
  double occupancy_percent;
  int64_t occurrences;
  int64_t total_ns;
  int64_t min_ns;
  int64_t max_ns;
} Kernel;

typedef struct Kernels {
  ARRAY(Kernel) list;
  Interner texts;
  Interner keys;
} Kernels;

const Kernels *kernels_of(Profile *profile, Error *err);

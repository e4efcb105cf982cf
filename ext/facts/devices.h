// A host's accelerators as XProf sees them: their kind, number and peak rates.
#pragma once

#include "xspace/profile.h"

typedef enum Vendor { VENDOR_UNKNOWN, VENDOR_NVIDIA, VENDOR_AMD } Vendor;

typedef enum Bandwidth {
  BANDWIDTH_HBM,
  BANDWIDTH_SRAM_READ,  // On a GPU, shared memory and L1.
  BANDWIDTH_SRAM_WRITE,
  BANDWIDTH_CMEM_READ,
  BANDWIDTH_CMEM_WRITE,
  BANDWIDTH_VMEM_READ,
  BANDWIDTH_VMEM_WRITE,
  BANDWIDTH_COUNT,
} Bandwidth;

// Rates are those of one device, the first; 0 where the profile does not tell.
typedef struct Hardware {
  PlaneKind kind;        // PLANE_TPU if there is one, else PLANE_GPU, else PLANE_HOST.
  const char *platform;  // "TPU", "GPU" or "CPU".
  Text device_type;      // "TPU v6 Lite", "Nvidia GPU (Hopper)", "AMD GPU - gfx942", "GPU", "CPU".
  int64_t device_count;  // TensorCores or GPUs, idle ones too; 0 without any.
  double peak_gflops;
  double peak_gbps[BANDWIDTH_COUNT];
  bool has_megacore;
  bool has_merged_vmem;

  // Of a GPU; NO_TEXT, NO_INT or NO_REAL otherwise.
  Vendor vendor;
  Text vendor_name;
  Text model;         // As the driver names it, in recent profiles.
  Text architecture;  // "sm_90" or "gfx942".
  int64_t compute_major;
  int64_t compute_minor;
  int64_t multiprocessors;
  double clock_ghz;
  int64_t memory_bytes;
  // How many times its peak rate XProf takes 8-bit and 4-bit arithmetic to run at.
  double speedup_8_bit;
  double speedup_4_bit;

  Buffer type_text;
  Buffer architecture_text;
} Hardware;

const Hardware *hardware_of(Profile *profile, Error *err);

// XProf's steps of one host. A step is a group (see timeline/groups.h) that has a marker, which
// fixes its span, and work, which fills it. Only TPUs count if there are any; else only GPUs.
#pragma once

#include "xspace/profile.h"

// What a GPU or a CPU is doing. Where two overlap, the later one here gets the time.
typedef enum StepActivity {
  STEP_UNKNOWN,
  STEP_HOST_COMPUTE,
  STEP_HOST_TO_HOST,
  STEP_HOST_TO_DEVICE,
  STEP_COLLECTIVES,
  STEP_INPUT_WAIT,
  STEP_DEVICE_TO_DEVICE,
  STEP_DEVICE_TO_HOST,
  STEP_COMPUTE_32,
  STEP_COMPUTE_16,
  STEP_ACTIVITIES,
} StepActivity;

// What a TPU core is doing, by the category of its op.
typedef enum CoreActivity {
  CORE_COMPUTE,
  CORE_ALL_REDUCE,
  CORE_SEND_RECV,
  CORE_STALL,  // Waiting for an asynchronous op, or for the other half of a megacore.
  CORE_INFEED,
  CORE_OUTFEED,
  CORE_HOST_SEND,
  CORE_HOST_RECV,
  CORE_V0_INFEED,  // These three are exchanges with the first generation of SparseCores.
  CORE_V0_TRANSFORM,
  CORE_V0_OUTFEED,
  CORE_IDLE,
  CORE_ACTIVITIES,
} CoreActivity;

typedef struct Step {
  int64_t group;
  uint32_t position;  // From 0. NO_INDEX for a group that lacks a marker or compute: no step.
  Text name;          // NO_TEXT on a device.
  int64_t start_ps;   // Of its longest marker.
  int64_t duration_ps;
  int32_t tensor_cores;
  int64_t activity_ps[STEP_ACTIVITIES];  // Within the marker. All 0 on a TPU.
  int64_t all_16bit_ps;                  // Compute, also outside the marker.
  int64_t all_32bit_ps;
} Step;

// One TPU core's part in a step.
typedef struct CoreStep {
  int64_t group;
  int64_t core_id;  // The id of its plane.
  bool is_sparse;
  int64_t start_ps;
  int64_t duration_ps;
  int64_t busy_ps;           // Of a SparseCore; NO_INT on a TensorCore.
  int64_t shown_compute_ps;  // Of a TensorCore, as the step table has it; else NO_INT.
  int64_t activity_ps[CORE_ACTIVITIES];
} CoreStep;

typedef struct StepDb {
  ARRAY(Step) steps;      // Ascending by group.
  ARRAY(CoreStep) cores;  // By step, then by plane.
  Arena arena;
} StepDb;

const StepDb *step_db_of(Profile *profile, Error *err);

// The kernels of one program on one GPU, while they are matched to the steps of its schedule.
#pragma once

#include "facts/activity/draft.h"
#include "facts/activity/schedule.h"

typedef enum Role {
  ROLE_MAIN,
  ROLE_PREPARES,  // It belongs with the next main kernel,
  ROLE_FINISHES,  // or with the one before.
} Role;

// What is known of all kernels that start out as one op.
typedef struct Clue {
  bool known;
  uint32_t position;  // Of its op, or of the step that it is named after; or NO_INDEX.
  StepKind kind;
  Role role;
  bool is_gemm;
} Clue;

typedef struct Kernel {
  DeviceEvent *event;
  uint32_t position;
} Kernel;

typedef ARRAY(Kernel) Kernels;

typedef struct Matcher {
  Draft *draft;
  Clue *clues;  // By op, as the ops were before any matching.
  Kernels kernels;
  const HloModule *module;
  Schedule schedule;
  bool *has_own_kernel;  // By position.
  Positions *borrowers;  // By twin number: the steps that have no kernel of their own.
  Positions of_kind[STEP_KIND_COUNT];
} Matcher;

// Sets the position of each kernel, or NO_INDEX, from the clues.
void matcher_place_kernels(Matcher *matcher);

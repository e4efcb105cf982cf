// The kernels of one program on one GPU, while they are matched to the steps of its schedule.
#pragma once

#include "facts/activity/draft.h"
#include "facts/activity/way.h"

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

// What puts a kernel and its neighbours in the order of the schedule.
typedef enum Order { ORDER_OF_TIME, ORDER_OF_NODES, ORDER_UNKNOWN } Order;

typedef struct Kernel {
  DeviceEvent *event;
  uint32_t position;
  Order order;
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
  Positions candidates;  // These two are scratch, with room for every step.
  Positions holes;
} Matcher;

static inline const Clue *clue_of(const Matcher *matcher, const Kernel *kernel) {
  return &matcher->clues[kernel->event->op];
}

// Sets the position of each kernel, or NO_INDEX, from the clues.
void matcher_place_kernels(Matcher *matcher);

// The position that follows from a kernel's tag or name alone, or NO_INDEX.
uint32_t matcher_certain_position(const Matcher *matcher, const Kernel *kernel);

// The kernels of one kind among [first, end), none of which is placed.
typedef struct Gap {
  Kernel *first;
  Kernel *end;
  StepKind kind;
} Gap;

// Gives them to the candidates, in order. False, with none placed, if they do not come out even.
bool matcher_deal(const Matcher *matcher, Gap gap);

// For graphs with parallel branches. The first follows the placing of certain kernels, and the
// second that of shared ones.
void parallel_graphs_sort(Matcher *matcher);
void parallel_graphs_place(Matcher *matcher);

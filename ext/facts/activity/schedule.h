// The instructions of a module that launch work on a GPU, in the order in which they run: calls
// and branches in place, and the body of each loop once. A "position" indexes `steps`.
#pragma once

#include "hlo/module.h"

typedef enum StepKind {
  STEP_GENERATED,  // XLA wrote its kernel, and named it after the instruction or after its twin.
  STEP_LIBRARY,
  STEP_COLLECTIVE,
  STEP_COPY,
  STEP_KIND_COUNT,
} StepKind;

typedef struct Step {
  const HloInstruction *instruction;
  StepKind kind;
  bool is_gemm;     // A call of cuBLAS or its like.
  bool may_copy;    // A fusion that only moves data, for which XLA may write no kernel.
  uint32_t loop;    // The innermost one around it.
  uint32_t branch;  // Likewise.
  uint32_t twins;   // A number shared by the steps that XLA may give one kernel.
} Step;

// The positions [start, end). Loop 0 is the program itself, which runs again and again.
typedef struct Loop {
  uint32_t start;
  uint32_t end;
  uint32_t outer;
} Loop;

// One case of a conditional. Branch 0 is the program itself.
typedef struct Branch {
  const HloInstruction *conditional;
  uint32_t outer;
  uint32_t loop;      // The innermost one around it.
  bool shows_itself;  // The matcher found a kernel that runs whenever it is taken, and only then.
} Branch;

typedef ARRAY(uint32_t) Positions;

typedef struct Schedule {
  ARRAY(Step) steps;
  ARRAY(Loop) loops;
  ARRAY(Branch) branches;
  uint32_t *position_of_instruction;  // By its index; NO_INDEX if it launches nothing.
  Interner kernel_names;              // The names that XLA would give the steps' kernels.
  Positions position_of_name;
  Interner twins;
} Schedule;

// Fills a zeroed schedule. False when out of memory.
bool schedule_init(Schedule *schedule, const HloModule *module);
void schedule_free(Schedule *schedule);

// The step that a kernel is named after, or NO_INDEX.
uint32_t schedule_find_kernel(const Schedule *schedule, Text kernel_name);

// How many of the ascending positions lie before `position`.
size_t positions_before(const Positions *positions, uint32_t position);

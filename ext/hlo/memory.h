// Where the compiler put each array, and a replay of its plan for temporary memory. Nothing here is
// measured: it is what XProf's memory_viewer shows.
#pragma once

#include "hlo/module.h"

// A block of memory that the runtime allocates as one.
typedef struct HloAllocation {
  const Hlo__Allocation *proto;
  const char *category;  // "Parameter", "Output", "Thread-local", "Constant" or "Temporary".
  bool is_temporary;
  const struct HloBuffer *largest;  // The first of its largest buffers; NULL if all are empty.
  int64_t trace_steps;              // The events of its heap trace, or NO_INT if it has none.
} HloAllocation;

// One array, or one tuple's table of pointers, within an allocation.
typedef struct HloBuffer {
  const Hlo__LogicalBuffer *proto;
  const Hlo__Allocation__Assigned *place;
  const HloAllocation *allocation;
  const HloInstruction *instruction;  // That defines it.
  const HloShape *shape;
  int64_t unpadded_bytes;
  int64_t xprof_unpadded_bytes;
  int64_t first_step;  // Like the next, NO_INT unless the replay gave it memory of its own.
  int64_t last_step;
  bool is_live_at_peak;
} HloBuffer;

// The temporary memory in use after one event of a trace.
typedef struct HloHeapStep {
  const Hlo__HeapTrace__Event *event;
  int64_t memory_space;
  int64_t step;
  int64_t bytes;
  int64_t unpadded_bytes;
  bool is_peak;  // The first step with the most bytes.
} HloHeapStep;

typedef struct HloMemory {
  HloAllocation *allocations;
  size_t allocation_count;
  HloBuffer *buffers;  // Allocation by allocation.
  size_t buffer_count;
  HloHeapStep *steps;  // Of one trace for each memory space.
  size_t step_count;
  // TPU: the instruction whose kernel reserves the most VMEM for itself, or NULL.
  const HloInstruction *scoped_vmem_user;
  int64_t scoped_vmem_bytes;
} HloMemory;

// Empty for a module without a buffer assignment. NULL on failure.
const HloMemory *hlo_memory(const HloModule *module, Error *err);

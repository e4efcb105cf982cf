// Communication between devices, and the async wrappers that it often hides in.
#pragma once

#include "hlo/module.h"

// The root of what an async-start, -update or -done runs; for any other, the instruction itself.
const HloInstruction *hlo_async_payload(const HloInstruction *instruction);

// The collective, send or recv that an instruction is, wraps (async ops and fusions) or awaits
// (all-reduce-done and its like). NULL if there is none.
const HloInstruction *hlo_collective(const HloInstruction *instruction);

// Replica groups, in the one form of three that the instruction uses.
typedef struct HloGroups {
  Hlo__Group *const *list;
  size_t count;
  const Hlo__IotaGroups *iota;
  const Hlo__MeshGroups *mesh;
} HloGroups;

HloGroups hlo_groups(const HloInstruction *instruction);

// The devices in the largest group. 0 if none is listed, which means all of the program's.
int64_t hlo_largest_group(HloGroups groups);

static inline int64_t hlo_group_size(const HloInstruction *instruction) {
  return instruction->group_size;
}

// Replicas times partitions, or 0 if the module does not tell.
int64_t hlo_device_count(const HloModule *module);

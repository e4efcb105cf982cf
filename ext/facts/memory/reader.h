// Reads what the allocators report on "/host:CPU": one event per allocation and per release.
#pragma once

#include "xspace/profile.h"

// Who asked for a block, as far as the profile tells. Each part may be NO_TEXT.
typedef struct MemoryOwner {
  Text op;
  Text region;
  Text data_type;
  Text shape;
  Text caller;  // The JAX call, or else the outermost host event, around the allocation.
} MemoryOwner;

// The allocator's state just after an event.
typedef struct MemoryUsage {
  int64_t stack_bytes;
  int64_t heap_bytes;
  int64_t free_bytes;
  int64_t lifetime_peak_bytes;
  double fragmentation;
} MemoryUsage;

typedef struct MemoryEvent {
  Text allocator;
  const Line *line;
  uint64_t offset;  // In the file.
  int64_t start_ps;
  int64_t stored_group;  // Its own `group_id`, or NO_INT.
  int64_t address;
  int64_t requested_bytes;
  int64_t allocation_bytes;
  MemoryUsage usage;
  MemoryOwner owner;
  uint32_t index;  // On its line.
  bool is_allocation;
} MemoryEvent;

static inline int64_t used_bytes(const MemoryUsage *usage) {
  return usage->stack_bytes + usage->heap_bytes;
}

// The event's texts last only for the call.
typedef bool (*MemoryVisitor)(void *context, const MemoryEvent *event, Error *err);

// Visits the events in file order.
bool memory_events_read(Profile *profile, MemoryVisitor visit, void *context, Error *err);

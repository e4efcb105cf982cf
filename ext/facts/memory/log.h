// Every allocation and release, in time order, each paired with its other half.
#pragma once

#include "facts/memory/reader.h"

typedef struct LoggedEvent {
  MemoryEvent event;
  uint32_t seq;          // Its place in `events`.
  uint32_t partner_seq;  // Of its release or its allocation. NO_INDEX if that was not captured.
  bool held_at_peak;     // An allocation whose block is in use at its allocator's peak.
} LoggedEvent;

typedef struct MemoryLog {
  ARRAY(LoggedEvent) events;  // By allocator, then by time.
  Interner texts;
} MemoryLog;

const MemoryLog *memory_log_of(Profile *profile, Error *err);

// The end of the stretch of events, starting at `first`, that belong to one allocator.
size_t memory_log_allocator_end(const MemoryLog *log, size_t first);

// What is at each address: indexes of the caller's. A zeroed one is empty.
typedef IntMap Addresses;

// Puts `index` at the address, or nothing for NO_INDEX. False when out of memory.
bool addresses_set(Addresses *addresses, int64_t address, uint32_t index);

// NO_INDEX if nothing is there.
uint32_t addresses_get(const Addresses *addresses, int64_t address);

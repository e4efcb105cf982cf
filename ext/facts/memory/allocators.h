// Each allocator's counts and extremes, found in one pass that keeps no event.
#pragma once

#include "facts/memory/reader.h"

typedef struct Allocator {
  Text name;
  int64_t allocations;
  int64_t releases;
  int64_t first_ps;
  int64_t initial_heap_bytes;   // Just before its first event.
  int64_t lifetime_peak_bytes;  // The highest that it reported.
  int64_t peak_ps;              // When stack and heap together were first at their highest.
  uint64_t peak_offset;         // Of that event.
  MemoryUsage peak;
} Allocator;

typedef struct Allocators {
  ARRAY(Allocator) list;
  Interner names;  // Numbered as `list`.
} Allocators;

const Allocators *allocators_of(Profile *profile, Error *err);

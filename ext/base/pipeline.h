// Work that can be prepared in any order but must be finished in order, such as decoding the
// pieces of a line on all cores for one pass with a stack.
#pragma once

#include <stddef.h>

#include "base/error.h"

typedef struct Pipeline {
  size_t count;
  void *context;
  // A few slots, zeroed at first, carry the items from `prepare` to `finish` and are used again.
  size_t slot_size;
  bool (*prepare)(void *context, size_t index, void *slot, Error *err);  // In parallel.
  bool (*finish)(void *context, void *slot, Error *err);  // One at a time, by ascending index.
  void (*free_slot)(void *slot);                          // May be NULL.
} Pipeline;

bool pipeline_run(const Pipeline *pipeline, Error *err);

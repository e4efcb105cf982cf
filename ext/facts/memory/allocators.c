#include "facts/memory/allocators.h"

#include "base/number.h"
#include "xspace/fact.h"

static void count_event(Allocator *allocator, const MemoryEvent *event) {
  const bool is_first = allocator->allocations + allocator->releases == 0;
  ++*(event->is_allocation ? &allocator->allocations : &allocator->releases);
  allocator->lifetime_peak_bytes =
      max_int(allocator->lifetime_peak_bytes, event->usage.lifetime_peak_bytes);

  if (is_first || event->start_ps < allocator->first_ps) {
    const int64_t growth =
        event->is_allocation ? event->allocation_bytes : -event->allocation_bytes;
    allocator->first_ps = event->start_ps;
    allocator->initial_heap_bytes = event->usage.heap_bytes - growth;
  }
  const int64_t used = used_bytes(&event->usage);
  const int64_t peak = used_bytes(&allocator->peak);
  if (is_first || used > peak || (used == peak && event->start_ps < allocator->peak_ps)) {
    allocator->peak = event->usage;
    allocator->peak_ps = event->start_ps;
    allocator->peak_offset = event->offset;
  }
}

static bool add_event(void *fact, const MemoryEvent *event, Error *err) {
  Allocators *allocators = fact;
  const uint32_t index = interner_add(&allocators->names, event->allocator);
  if (index == NO_INDEX) return fail_no_memory(err);
  if (index == allocators->list.count &&
      !array_push(&allocators->list, (Allocator){.name = allocators->names.keys.items[index]})) {
    return fail_no_memory(err);
  }
  count_event(&allocators->list.items[index], event);
  return true;
}

static bool build(Profile *profile, void *fact, Error *err) {
  return memory_events_read(profile, add_event, fact, err);
}

static void destroy(void *fact) {
  Allocators *allocators = fact;
  array_free(&allocators->list);
  interner_free(&allocators->names);
}

const Allocators *allocators_of(Profile *profile, Error *err) {
  static const FactKind kind = {sizeof(Allocators), build, destroy};
  return fact_get(profile, &kind, err);
}

#include "facts/memory/log.h"

#include "base/interrupt.h"
#include "base/number.h"
#include "base/sort.h"
#include "facts/memory/allocators.h"
#include "xspace/fact.h"

// An IntMap cannot forget a key, so a freed address maps to this.
#define VACANT (NO_INDEX - 1)

bool addresses_set(Addresses *addresses, int64_t address, uint32_t index) {
  return int_map_put(addresses, (uint64_t)address, index == NO_INDEX ? VACANT : index);
}

uint32_t addresses_get(const Addresses *addresses, int64_t address) {
  const uint32_t index = int_map_get(addresses, (uint64_t)address);
  return index == VACANT ? NO_INDEX : index;
}

static bool keep_text(MemoryLog *log, Text *text) {
  if (!text->data) return true;
  const uint32_t index = interner_add(&log->texts, *text);
  if (index != NO_INDEX) *text = log->texts.keys.items[index];
  return index != NO_INDEX;
}

static bool add_event(void *fact, const MemoryEvent *event, Error *err) {
  MemoryLog *log = fact;
  if (log->events.count >= VACANT) return fail(err, ERROR_TOO_LARGE, "too many allocator events");
  LoggedEvent logged = {.event = *event, .partner_seq = NO_INDEX};
  MemoryOwner *owner = &logged.event.owner;
  return (keep_text(log, &logged.event.allocator) && keep_text(log, &owner->op) &&
          keep_text(log, &owner->region) && keep_text(log, &owner->data_type) &&
          keep_text(log, &owner->shape) && array_push(&log->events, logged)) ||
         fail_no_memory(err);
}

static int by_allocator_and_time(const void *left, const void *right) {
  const MemoryEvent *a = &((const LoggedEvent *)left)->event;
  const MemoryEvent *b = &((const LoggedEvent *)right)->event;
  const int order = text_compare(a->allocator, b->allocator);
  if (order) return order;
  return a->start_ps != b->start_ps ? COMPARE(a->start_ps, b->start_ps)
                                    : COMPARE(a->offset, b->offset);
}

size_t memory_log_allocator_end(const MemoryLog *log, size_t first) {
  const LoggedEvent *events = log->events.items;
  size_t end = first + 1;
  while (end < log->events.count &&
         text_equal(events[end].event.allocator, events[first].event.allocator)) {
    end++;
  }
  return end;
}

// Pairs the events [first, end) of one allocator. A block counts as held from its allocation
// until something else happens at its address, so a release that went unrecorded leaks nothing.
static bool replay(LoggedEvent *events, size_t first, size_t end, uint64_t peak_offset,
                   Error *err) {
  Addresses live = {0};
  bool before_peak = true;
  bool ok = true;
  for (size_t i = first; ok && i < end; i++) {
    const MemoryEvent *event = &events[i].event;
    const uint32_t earlier = addresses_get(&live, event->address);
    events[i].seq = (uint32_t)i;
    events[i].held_at_peak = before_peak && event->is_allocation;
    if (earlier != NO_INDEX && before_peak) events[earlier].held_at_peak = false;
    if (earlier != NO_INDEX && !event->is_allocation) {
      events[earlier].partner_seq = (uint32_t)i;
      events[i].partner_seq = earlier;
    }
    if (event->offset == peak_offset) before_peak = false;
    ok = (addresses_set(&live, event->address, event->is_allocation ? (uint32_t)i : NO_INDEX) ||
          fail_no_memory(err)) &&
         (i % 4096 || interrupt_check(err));
  }
  int_map_free(&live);
  return ok;
}

static bool build(Profile *profile, void *fact, Error *err) {
  MemoryLog *log = fact;
  const Allocators *allocators = allocators_of(profile, err);
  if (!allocators || !memory_events_read(profile, add_event, log, err)) return false;
  if (!array_sort_long(&log->events, by_allocator_and_time, err)) return false;
  for (size_t first = 0, end = 0; first < log->events.count; first = end) {
    end = memory_log_allocator_end(log, first);
    const uint32_t index =
        interner_find(&allocators->names, log->events.items[first].event.allocator);
    if (index == NO_INDEX) return fail(err, ERROR_CHANGED, "the file changed while it was read");
    if (!replay(log->events.items, first, end, allocators->list.items[index].peak_offset, err)) {
      return false;
    }
  }
  return true;
}

static void destroy(void *fact) {
  MemoryLog *log = fact;
  array_free(&log->events);
  interner_free(&log->texts);
}

const MemoryLog *memory_log_of(Profile *profile, Error *err) {
  static const FactKind kind = {sizeof(MemoryLog), build, destroy};
  return fact_get(profile, &kind, err);
}

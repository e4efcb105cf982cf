#include "facts/memory/allocators.h"

#include "tables/adapter/table.h"

static const Column columns[] = {
    RUN_COLUMN,
    HOST_COLUMN,
    COLUMN_AS("allocator", Allocator, name, "Its name, such as 'GPU_0_bfc', or a TPU's number."),
    COLUMN(Allocator, allocations, "Allocations during the capture."),
    COLUMN(Allocator, releases, "Releases during the capture."),
    COLUMN(Allocator, initial_heap_bytes, "The heap in use just before its first event."),
    COLUMN(Allocator, lifetime_peak_bytes, "The most heap in use since the program started."),
    COLUMN(Allocator, peak_ps, "When stack and heap together were first at their highest."),
    COLUMN_AS("peak_stack_bytes", Allocator, peak.stack_bytes, "The stack reserved then."),
    COLUMN_AS("peak_heap_bytes", Allocator, peak.heap_bytes, "The heap in use then."),
    COLUMN_AS("peak_free_bytes", Allocator, peak.free_bytes, "What was free then."),
    COLUMN_AS("peak_fragmentation", Allocator, peak.fragmentation,
              "The fragmentation then, from 0 to 1, or NULL."),
};

static bool rows(Profile *profile, Rows *out, Error *err) {
  const Allocators *allocators = allocators_of(profile, err);
  if (allocators) *out = ROWS_OF(allocators->list);
  return allocators;
}

const Table allocators_table = {
    .name = "xprof_fact_allocators",
    .doc = "One row per memory allocator that reported an event, with its state at its peak.",
    COLUMNS(columns),
    .rows = rows,
};

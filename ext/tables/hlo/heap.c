// SELECT step, op, bytes FROM xprof_hlo_heap WHERE program_id = '24' AND memory_space = 0;
#include "hlo/memory.h"
#include "tables/hlo/module_walk.h"

typedef struct HeapRow {
  ModuleWalk walk;
  const HloMemory *memory;
  HloHeapStep heap;
  const char *event;
  int64_t buffer;
  const char *op;
} HeapRow;

static bool select_all(void *state, Error *err) {
  HeapRow *row = state;
  row->memory = hlo_memory(row->walk.module, err);
  if (row->memory) row->walk.end = row->memory->step_count;
  return row->memory;
}

static bool next(void *state, Error *err) {
  static const char *const events[] = {"allocate", "free", "share"};
  HeapRow *row = state;
  if (!module_walk_next_item(&row->walk, select_all, err)) return false;
  row->heap = row->memory->steps[row->walk.at];
  const Hlo__HeapTrace__Event *event = row->heap.event;
  row->event = (size_t)event->kind < COUNT_OF(events) ? events[event->kind] : NULL;
  row->buffer = event->buffer_id;
  row->op = event->instruction_name;
  return true;
}

static const Column columns[] = {
    MODULE_COLUMNS,
    COLUMN_AS("memory_space", HeapRow, heap.memory_space, "As in xprof_hlo_allocations."),
    COLUMN_AS("step", HeapRow, heap.step, "The event's place in the plan, from 0."),
    COLUMN(HeapRow, event, "'allocate', 'free' or 'share'. NULL for a kind from a newer XLA."),
    COLUMN(HeapRow, buffer, "Joins to xprof_hlo_buffers."),
    COLUMN(HeapRow, op, "The instruction that the plan names for the event."),
    COLUMN_AS("bytes", HeapRow, heap.bytes, "The sum of the buffers that are live after it."),
    COLUMN_AS("unpadded_bytes", HeapRow, heap.unpadded_bytes,
              "The sum of their `xprof_unpadded_bytes`."),
    COLUMN_AS("is_peak", HeapRow, heap.is_peak, "1 for the first step with the most bytes."),
};

const Table hlo_heap_table = {
    .name = "xprof_hlo_heap",
    .doc =
        "One row per event in the compiler's plan for a program's temporary memory. Of several "
        "plans for one memory space, it has that of the largest allocation.",
    COLUMNS(columns),
    MODULE_STREAM(HeapRow, next),
    .typical_rows = 5e4,
};

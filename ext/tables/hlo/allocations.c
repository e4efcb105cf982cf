// SELECT category, sum(bytes) FROM xprof_hlo_allocations WHERE program_id = '24' GROUP BY 1;
#include "hlo/memory.h"
#include "tables/hlo/module_walk.h"

typedef struct AllocationRow {
  ModuleWalk walk;
  const HloMemory *memory;
  HloAllocation allocation;
  int64_t index;
  int64_t memory_space;
  int64_t bytes;
  int64_t parameter;
  bool is_used;
  bool is_output;
  bool is_tuple;
  bool is_thread_local;
} AllocationRow;

static bool select_all(void *state, Error *err) {
  AllocationRow *row = state;
  row->memory = hlo_memory(row->walk.module, err);
  if (row->memory) row->walk.end = row->memory->allocation_count;
  return row->memory;
}

static bool next(void *state, Error *err) {
  AllocationRow *row = state;
  if (!module_walk_next_item(&row->walk, select_all, err)) return false;
  row->allocation = row->memory->allocations[row->walk.at];
  const Hlo__Allocation *proto = row->allocation.proto;
  row->index = proto->index;
  row->memory_space = proto->color;
  row->bytes = proto->size;
  row->parameter = proto->is_entry_computation_parameter ? proto->parameter_number : NO_INT;
  row->is_used = row->allocation.largest;
  row->is_output = proto->maybe_live_out;
  row->is_tuple = proto->is_tuple;
  row->is_thread_local = proto->is_thread_local;
  return true;
}

static const Column columns[] = {
    MODULE_COLUMNS,
    COLUMN_AS("allocation", AllocationRow, index, "Its number within the module."),
    COLUMN(AllocationRow, memory_space,
           "0 is the device's main memory. On TPU, 1 is VMEM and 5 the host's memory."),
    COLUMN_AS("category", AllocationRow, allocation.category,
              "The first that applies of 'Parameter', 'Output', 'Thread-local', 'Constant' and "
              "'Temporary'. Only temporary memory is given back while the program runs."),
    COLUMN(AllocationRow, bytes, "Its size."),
    COLUMN(AllocationRow, parameter, "Which of the program's parameters it holds, or NULL."),
    COLUMN(AllocationRow, is_used, "1 if it holds a buffer that is not empty."),
    COLUMN(AllocationRow, is_output, "1 if it may hold a result, as a donated parameter does."),
    COLUMN(AllocationRow, is_tuple, "1 if it holds a tuple's table of pointers."),
    COLUMN(AllocationRow, is_thread_local, "1 if it lives on a thread's stack."),
    COLUMN_AS("trace_steps", AllocationRow, allocation.trace_steps,
              "The length of the compiler's plan for sharing it among buffers. NULL without one."),
};

const Table hlo_allocations_table = {
    .name = "xprof_hlo_allocations",
    .doc = "One row per block of memory that a program needs on each device.",
    COLUMNS(columns),
    MODULE_STREAM(AllocationRow, next),
    .typical_rows = 1e4,
};

// SELECT op, shape, bytes - unpadded_bytes AS padding FROM xprof_hlo_buffers ORDER BY 3 DESC;
#include "hlo/describe.h"
#include "hlo/memory.h"
#include "tables/hlo/module_walk.h"

typedef struct BufferRow {
  ModuleWalk walk;
  const HloMemory *memory;
  HloBuffer buffer;
  int64_t id;
  Text op;
  Text opcode;
  int64_t memory_space;
  const char *category;
  int64_t bytes;
  int64_t allocation;
  int64_t offset;
  int64_t reserved_bytes;
  bool is_largest;
  Text name_stack;
  Text file;
  int64_t line;
} BufferRow;

static bool select_all(void *state, Error *err) {
  BufferRow *row = state;
  row->memory = hlo_memory(row->walk.module, err);
  if (row->memory) row->walk.end = row->memory->buffer_count;
  return row->memory;
}

static bool next(void *state, Error *err) {
  BufferRow *row = state;
  if (!module_walk_next_item(&row->walk, select_all, err)) return false;
  const HloBuffer *buffer = &row->memory->buffers[row->walk.at];
  const HloSource source = hlo_source(buffer->instruction);
  row->buffer = *buffer;
  row->id = buffer->proto->id;
  row->op = buffer->instruction->name;
  row->opcode = buffer->instruction->opcode_name;
  row->memory_space = buffer->allocation->proto->color;
  row->category = buffer->allocation->category;
  row->bytes = buffer->proto->size;
  row->allocation = buffer->allocation->proto->index;
  row->offset = buffer->place->offset;
  row->reserved_bytes = buffer->place->size;
  row->is_largest = buffer == buffer->allocation->largest;
  row->name_stack = text_or_null(buffer->instruction->metadata->op_name);
  row->file = source.file;
  row->line = source.file.data ? source.line : NO_INT;
  return true;
}

static bool shape_index(void *state, Cell *cell) {
  const Hlo__LogicalBuffer__Location *at = ((const BufferRow *)state)->buffer.proto->defined_at;
  hlo_print_ints(cell->scratch, HLO_INTS(at, shape_index), ",");
  return cell_from_scratch(cell);
}

static bool shape(void *state, Cell *cell) {
  hlo_print_shape(cell->scratch, ((const BufferRow *)state)->buffer.shape, true);
  return cell_from_scratch(cell);
}

static bool stack(void *state, Cell *cell) {
  hlo_print_stack(cell->scratch, ((const BufferRow *)state)->buffer.instruction);
  return cell_from_scratch(cell);
}

static const Column columns[] = {
    MODULE_COLUMNS,
    COLUMN_AS("buffer", BufferRow, id, "Its id within the module."),
    COLUMN(BufferRow, op, "The instruction that makes it."),
    COLUMN(BufferRow, opcode, "That instruction's opcode."),
    COMPUTED_COLUMN(
        "shape_index", VALUE_TEXT, shape_index,
        "Its place in a tuple result, such as '1' or '0,2'. NULL for the whole result."),
    COMPUTED_COLUMN("shape", VALUE_TEXT, shape, "Its shape, with the layout."),
    COLUMN(BufferRow, memory_space, "That of its allocation."),
    COLUMN(BufferRow, category, "That of its allocation, such as 'Parameter' or 'Temporary'."),
    COLUMN(BufferRow, bytes, "Its size, with the padding that its layout needs."),
    COLUMN_AS("unpadded_bytes", BufferRow, buffer.unpadded_bytes,
              "The size of its elements alone."),
    COLUMN_AS("xprof_unpadded_bytes", BufferRow, buffer.xprof_unpadded_bytes,
              "XProf's figure for that, which is wrong for packed types and nested tuples."),
    COLUMN(BufferRow, allocation, "Joins to xprof_hlo_allocations."),
    COLUMN_AS("offset_bytes", BufferRow, offset, "Where in the allocation it starts."),
    COLUMN(BufferRow, reserved_bytes, "How much of the allocation is set aside for it."),
    COLUMN_AS("first_step", BufferRow, buffer.first_step,
              "The step of xprof_hlo_heap at which it gets memory. NULL if it is in no plan, or "
              "only shares the memory of a live buffer."),
    COLUMN_AS("last_step", BufferRow, buffer.last_step,
              "The step at which that memory is freed, or the last one. If it reuses the memory of "
              "an earlier buffer, the step of its own release, as in XProf. NULL likewise."),
    COLUMN_AS("is_live_at_peak", BufferRow, buffer.is_live_at_peak,
              "1 if that memory is in use at the plan's peak."),
    COLUMN(BufferRow, is_largest, "1 for the first of the largest buffers of each allocation."),
    COLUMN(BufferRow, name_stack, "The framework's name for the instruction, or NULL."),
    COLUMN(BufferRow, file, "The instruction's innermost source file. NULL if unknown."),
    COLUMN(BufferRow, line, "The line in that file, or NULL."),
    COMPUTED_COLUMN("stack", VALUE_TEXT, stack,
                    "A line of 'file:line:column' for each frame, innermost first, or NULL."),
};

const Table hlo_buffers_table = {
    .name = "xprof_hlo_buffers",
    .doc = "One row per array to which the compiler gave a place in memory.",
    COLUMNS(columns),
    MODULE_STREAM(BufferRow, next),
    .typical_rows = 5e4,
};

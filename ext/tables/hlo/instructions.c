// SELECT s.op, s.self_us, i.expression
// FROM op_stats AS s JOIN xprof_hlo_instructions AS i USING (run, program_id, op);
#include "hlo/describe.h"
#include "hlo/print.h"
#include "hlo/work.h"
#include "tables/hlo/module_walk.h"

typedef struct InstructionRow {
  ModuleWalk walk;
  HloInstruction instruction;
  Text computation;
  Text timed_op;
  Text category;
  const char *dtype;
  int64_t result_bytes;
  int64_t memory_space;
  bool is_root;
  uint32_t frame_id;
} InstructionRow;

static bool select_by_name(void *state, Error *err) {
  (void)err;
  module_walk_select_instructions(state, "op");
  return true;
}

static Text timed_op_of(const HloInstruction *instruction, bool on_gpu) {
  const HloInstruction *owner = instruction->computation->owner;
  if (!owner) return instruction->name;
  // A GPU's events are named after the fusion or call that an async op wraps.
  const HloInstruction *payload = hlo_async_payload(owner);
  const bool names_payload = payload->opcode == HLO_FUSION || payload->opcode == HLO_CUSTOM_CALL;
  return on_gpu && names_payload ? payload->name : owner->name;
}

static bool next(void *state, Error *err) {
  InstructionRow *row = state;
  if (!module_walk_next_item(&row->walk, select_by_name, err)) return false;
  const HloInstruction *instruction = &row->walk.module->instructions[row->walk.at];
  const HloComputation *computation = instruction->computation;
  const bool is_array = hlo_is_array(instruction->shape);
  row->instruction = *instruction;
  row->computation = computation->name;
  row->timed_op = timed_op_of(
      instruction, computation->owner && profile_has_plane(row->walk.host->profile, PLANE_GPU));
  row->category = hlo_category(instruction);
  row->dtype = is_array ? hlo_type_name(instruction->shape->element_type) : NULL;
  row->result_bytes = saturate_to_int(instruction->bytes);
  row->memory_space = is_array ? hlo_memory_space(instruction->shape) : NO_INT;
  row->is_root = instruction == computation->root;
  row->frame_id =
      hlo_frame(instruction) ? (uint32_t)instruction->metadata->stack_frame_id : NO_INDEX;
  return true;
}

static const HloInstruction *instruction_of(const void *row) {
  const ModuleWalk *walk = row;
  return &walk->module->instructions[walk->at];
}

static bool shape(void *row, Cell *cell) {
  hlo_print_shape(cell->scratch, instruction_of(row)->shape, false);
  return cell_from_scratch(cell);
}

static bool shape_with_layout(void *row, Cell *cell) {
  hlo_print_shape(cell->scratch, instruction_of(row)->shape, true);
  return cell_from_scratch(cell);
}

static bool name_stack(void *row, Cell *cell) {
  cell->value = text_value(text_or_null(instruction_of(row)->metadata->op_name));
  return true;
}

static bool target(void *row, Cell *cell) {
  cell->value = text_value(text_or_null(instruction_of(row)->proto->custom_call_target));
  return true;
}

static bool file(void *row, Cell *cell) {
  cell->value = text_value(hlo_user_source(instruction_of(row)).file);
  return true;
}

static bool line(void *row, Cell *cell) {
  const HloSource source = hlo_user_source(instruction_of(row));
  if (source.file.data) cell->value = integer_value(source.line);
  return true;
}

static bool flops(void *row, Cell *cell) {
  HloWork work;
  if (!hlo_work(instruction_of(row), &work, cell->err)) return false;
  cell->value = real_value(work.flops);
  return true;
}

static bool bytes(void *row, Cell *cell) {
  HloWork work;
  if (!hlo_work(instruction_of(row), &work, cell->err)) return false;
  cell->value = real_value(work.bytes);
  return true;
}

static bool gemm(void *row, Cell *cell) {
  HloWork work;
  if (!hlo_work(instruction_of(row), &work, cell->err)) return false;
  cell->value = text_value(text_from(work.gemm.kind));
  return true;
}

static bool group_size(void *row, Cell *cell) {
  const HloInstruction *collective = hlo_collective(instruction_of(row));
  const int64_t size = collective ? hlo_group_size(collective) : 0;
  if (size) cell->value = integer_value(size);
  return true;
}

static bool expression(void *row, Cell *cell) {
  hlo_print_instruction(cell->scratch, instruction_of(row), (HloStyle){.operand_shapes = true});
  return cell_from_scratch(cell);
}

static bool backend_config(void *row, Cell *cell) {
  const Text config = hlo_backend_config(instruction_of(row));
  if (config.size)
    cell->value = (Value){text_is_utf8(config) ? VALUE_TEXT : VALUE_BLOB, .text = config};
  return true;
}

static const Column columns[] = {
    MODULE_COLUMNS,
    COLUMN_AS("op", InstructionRow, instruction.name,
              "Its name, unique in the module. With `run` and `program_id` it joins to op_stats.",
              .pushdown = PUSH_KEY),
    COLUMN_AS("opcode", InstructionRow, instruction.opcode_name, "Such as 'dot' or 'fusion'."),
    COLUMN(InstructionRow, category, "XLA's category, such as 'loop fusion'."),
    COMPUTED_COLUMN("shape", VALUE_TEXT, shape, "Of its result, such as 'f32[8,128]'."),
    COMPUTED_COLUMN("shape_with_layout", VALUE_TEXT, shape_with_layout,
                    "The same, such as 'f32[8,128]{1,0:T(8,128)}'."),
    COLUMN(InstructionRow, dtype, "The result's element type. NULL for a tuple or a token."),
    COLUMN(InstructionRow, result_bytes, "The size of the result's arrays, without padding."),
    COLUMN(InstructionRow, memory_space,
           "Where the result lives: 0 is the device's main memory. NULL for a tuple or a token."),
    COLUMN(InstructionRow, computation, "The computation that it belongs to."),
    COLUMN_AS("position", InstructionRow, instruction.position,
              "Its place in that computation's schedule, from 0. NULL if that has none."),
    COLUMN(InstructionRow, is_root, "1 if it gives its computation's result."),
    COLUMN(InstructionRow, timed_op,
           "The op whose time includes it: the outermost fusion or async op around it, else "
           "itself. On a GPU, an async op leaves that to the fusion or call that it wraps."),
    COLUMN_AS("operands", InstructionRow, instruction.operand_count, "How many it has."),
    COLUMN_AS("users", InstructionRow, instruction.user_count, "How often it is an operand."),
    COMPUTED_COLUMN("target", VALUE_TEXT, target, "What a custom call calls. NULL for other ops."),
    COMPUTED_COLUMN(
        "gemm", VALUE_TEXT, gemm,
        "'matmul' or a kind of convolution or attention, if it is one or fuses one; else NULL."),
    COMPUTED_COLUMN("flops", VALUE_REAL, flops,
                    "Per execution: 2 per multiply-add, 1 per element of an element-wise op. NULL "
                    "for opaque calls and for control flow."),
    COMPUTED_COLUMN("bytes", VALUE_REAL, bytes, "Read and written per execution. NULL likewise."),
    COMPUTED_COLUMN("group_size", VALUE_INTEGER, group_size,
                    "The devices in a collective's largest group. NULL if it lists no groups."),
    COMPUTED_COLUMN("name_stack", VALUE_TEXT, name_stack, "The framework's name for it, or NULL."),
    COMPUTED_COLUMN("file", VALUE_TEXT, file,
                    "The innermost source file outside installed packages. NULL if unknown."),
    COMPUTED_COLUMN("line", VALUE_INTEGER, line, "The line in that file, or NULL."),
    COLUMN(InstructionRow, frame_id, "Its innermost frame in xprof_hlo_frames, or NULL."),
    COMPUTED_COLUMN("expression", VALUE_TEXT, expression,
                    "Its HLO text, with the shapes of its operands. Cut at 1,000,000 bytes."),
    COMPUTED_COLUMN(
        "backend_config", VALUE_NULL, backend_config,
        "The compiler's notes on it, usually JSON; a BLOB if they are not text. NULL if "
        "there are none."),
};

const Table hlo_instructions_table = {
    .name = "xprof_hlo_instructions",
    .doc = "One row per HLO instruction, whether or not it ran, and also inside fusions.",
    COLUMNS(columns),
    MODULE_STREAM(InstructionRow, next),
    .typical_rows = 1e5,
};

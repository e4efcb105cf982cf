// SELECT op, executions, self_ps FROM xprof_fact_executed_ops ORDER BY self_ps DESC LIMIT 5;
#include "facts/op_details.h"
#include "tables/adapter/table.h"

static bool origin(void *row, Cell *cell) {
  static const char *const names[] = {
      [OP_FROM_HLO] = "hlo",
      [OP_FROM_FRAMEWORK] = "framework",
      [OP_FROM_KERNEL] = "kernel",
  };
  cell->value = text_value(text_from(names[((const OpDetails *)row)->op.origin]));
  return true;
}

#define OP_COLUMN(name, member, doc) COLUMN_AS(name, OpDetails, op.member, doc)
#define TOTAL_COLUMN(member, doc) OP_COLUMN(#member, totals.member, doc)

static const Column columns[] = {
    RUN_COLUMN,
    HOST_COLUMN,
    OP_COLUMN("program_id", program, "The XLA program; NULL for an op outside any."),
    OP_COLUMN("module", module, "The program's name; NULL if unknown."),
    OP_COLUMN("op", name, "The name of the instruction, the framework op or the kernel."),
    COMPUTED_COLUMN("origin", VALUE_TEXT, origin, "Which it is: 'hlo', 'framework' or 'kernel'."),
    OP_COLUMN("on_sparse_core", on_sparse_core, "1 if it runs on a TPU's SparseCore, else 0."),
    OP_COLUMN("category", category, "Its kind, as in op_stats; NULL if its module is missing."),
    OP_COLUMN("name_stack", name_stack, "The framework's full name for it; NULL if it has none."),
    COLUMN(OpDetails, scope, "That name without wrappers and primitive; NULL if nothing is left."),
    COLUMN(OpDetails, primitive, "The last part of that name, such as 'dot_general', or NULL."),
    COLUMN(OpDetails, phase, "'forward', 'backward', 'recompute' or 'other'."),
    COLUMN(OpDetails, file, "The innermost source file outside installed packages, or NULL."),
    COLUMN(OpDetails, line, "The line in that file, or NULL."),
    COLUMN(OpDetails, shape, "The shape of its result, without layout; NULL if unknown."),
    COLUMN(OpDetails, dtype, "The operand type of its matrix product; NULL if none, and on TPU."),
    COLUMN(OpDetails, flops, "Arithmetic operations per execution; NULL if unknown."),
    COLUMN(OpDetails, bytes, "Bytes read and written per execution; NULL if unknown."),
    COLUMN(OpDetails, main_memory_bytes, "The part of those in the device's main memory."),
    TOTAL_COLUMN(executions, "How often it ran, on all devices of the host."),
    TOTAL_COLUMN(events, "Its device events. One execution on a GPU may have several."),
    TOTAL_COLUMN(total_ps, "The sum of their durations."),
    TOTAL_COLUMN(self_ps, "That sum, less the time of the ops nested in it."),
    TOTAL_COLUMN(command_buffer_ps, "The part of that sum that ran in command buffers."),
};

static bool rows(Profile *profile, Rows *out, Error *err) {
  const AllOpDetails *details = op_details_of(profile, err);
  if (details) *out = ROWS_OF(details->list);
  return details;
}

const Table executed_ops_table = {
    .name = "xprof_fact_executed_ops",
    .doc = "One row per host and op that ran on a TPU, GPU or CPU. All device time is in some row.",
    COLUMNS(columns),
    .rows = rows,
};

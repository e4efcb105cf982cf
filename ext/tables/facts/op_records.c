// SELECT host, name, self_ps FROM xprof_fact_op_records ORDER BY self_ps DESC;
#include "hlo/json.h"
#include "tables/facts/op_cost_columns.h"

static bool rows(Profile *profile, Rows *out, Error *err) {
  const OpMetrics *metrics = op_metrics_of(profile, err);
  if (metrics) *out = ROWS_OF(metrics->records);
  return metrics;
}

static const OpRecord *parent_of(const OpRecord *record) {
  return record->parent == NO_INDEX ? NULL : record - record->index + record->parent;
}

static bool parent_program_id(void *row, Cell *cell) {
  const OpRecord *parent = parent_of(row);
  if (!parent) return true;
  buffer_add_uint(cell->scratch, parent->program.value);
  cell->value = text_value(buffer_text(cell->scratch));
  return true;
}

static bool parent_name(void *row, Cell *cell) {
  const OpRecord *parent = parent_of(row);
  if (parent) cell->value = text_value(parent->name);
  return true;
}

static bool expression(void *row, Cell *cell) {
  cell->value = text_value(op_record_expression(row, cell->scratch));
  return true;
}

static bool kernel_metadata(void *row, Cell *cell) {
  const Text text = op_record_expression(row, cell->scratch);
  const size_t at = text_find(text, "kernel_metadata=");
  if (at == NOT_FOUND) return true;
  const Text attribute = text_skip(text, at + strlen("kernel_metadata="));
  cell->value = text_value(json_member(attribute, "xprof_metadata"));
  return true;
}

static bool source_stack(void *row, Cell *cell) {
  cell->value = text_value(op_record_stack(row, cell->scratch));
  return true;
}

static bool program_name(void *row, Cell *cell) {
  const Programs *programs = programs_of(cell->host->profile, cell->err);
  if (!programs) return false;
  const uint32_t index = int_map_get(&programs->by_id, ((const OpRecord *)row)->program.value);
  if (index != NO_INDEX) cell->value = text_value(programs->list.items[index].name);
  return true;
}

static bool framework_name(void *row, Cell *cell) {
  cell->value = text_value(op_record_framework_op(row).name);
  return true;
}

static bool framework_type(void *row, Cell *cell) {
  cell->value = text_value(op_record_framework_op(row).type);
  return true;
}

static bool is_feed(void *row, Cell *cell) {
  cell->value = integer_value(op_record_is_feed(row));
  return true;
}

static bool is_container(void *row, Cell *cell) {
  cell->value = integer_value(op_record_is_container(row));
  return true;
}

static bool is_eager(void *row, Cell *cell) {
  bool eager = false;
  if (!op_record_is_eager(row, &eager, cell->err)) return false;
  cell->value = integer_value(eager);
  return true;
}

static const Column columns[] = {
    RUN_COLUMN,
    HOST_COLUMN,
    COLUMN_AS("record", OpRecord, index, "Numbers the host's rows.", .pushdown = PUSH_KEY,
              .is_position = true),
    COLUMN_AS("program_id", OpRecord, program, "'0' for a kernel of a framework op."),
    COMPUTED_COLUMN("program_name", VALUE_TEXT, program_name,
                    "As 'module(id)'; NULL if the profile lacks the program's HLO."),
    COLUMN(OpRecord, name, "The instruction's name, or 'framework op/kernel'."),
    COMPUTED_COLUMN("parent_program_id", VALUE_TEXT, parent_program_id,
                    "For a SparseCore op, the program of the op that launched it; else NULL."),
    COMPUTED_COLUMN("parent_name", VALUE_TEXT, parent_name, "That op's name; else NULL."),
    COLUMN(OpRecord, category, "XLA's category, or the type of the framework op."),
    COMPUTED_COLUMN("expression", VALUE_TEXT, expression, "The HLO text; empty if there is none."),
    COMPUTED_COLUMN("kernel_metadata", VALUE_TEXT, kernel_metadata,
                    "The JSON value that a Pallas kernel gave as 'xprof_metadata', or NULL."),
    COLUMN(OpRecord, provenance, "The framework op that it comes from, as 'name:type'."),
    COMPUTED_COLUMN("framework_name", VALUE_TEXT, framework_name,
                    "The name in `provenance`; the op's own if that is empty."),
    COMPUTED_COLUMN("framework_type", VALUE_TEXT, framework_type, "The type in it, or 'Unknown'."),
    COLUMN(OpRecord, deduplicated_name, "The op that the compiler found it equal to, or empty."),
    COLUMN(OpRecord, core_type, "'TensorCore', 'SparseCore', or empty."),
    COLUMN(OpRecord, source_file, "The file of the innermost frame; NULL if not known."),
    COLUMN(OpRecord, source_line, "The line in it; NULL if not known."),
    COMPUTED_COLUMN("source_stack", VALUE_TEXT, source_stack,
                    "One 'file:line:column' to a line, innermost first; or empty."),
    COMPUTED_COLUMN("is_feed", VALUE_INTEGER, is_feed, "1 for an infeed or an outfeed."),
    COMPUTED_COLUMN("is_container", VALUE_INTEGER, is_container,
                    "1 if its cost is that of the ops inside it, as for a `while`."),
    COMPUTED_COLUMN("is_eager", VALUE_INTEGER, is_eager, "1 if TensorFlow ran it eagerly."),
    COLUMN_AS("occurrences", OpRecord, times.occurrences, "Events. On a GPU each kernel counts."),
    COLUMN(OpRecord, tensor_cores, "On how many TensorCores it ran."),
    COLUMN_AS("time_ps", OpRecord, times.time_ps, "Their time."),
    COLUMN_AS("self_ps", OpRecord, times.self_ps, "Their time less that of nested ops."),
    COLUMN_AS("min_ps", OpRecord, times.min_ps, "The shortest of them."),
    COLUMN_AS("normalized_ps", OpRecord, times.normalized_ps,
              "On a TPU, their time at the nominal clock rate; else 0."),
    COLUMN_AS("dma_stall_ps", OpRecord, times.dma_stall_ps, "Time stalled on DMA."),
    COLUMN_AS("energy_j", OpRecord, times.energy_j, "Energy in joules, if it was recorded."),
    OP_COST_COLUMNS(OpRecord),
};

const Table op_records_table = {
    .name = "xprof_fact_op_records",
    .doc =
        "One row per host and device op as XProf counts it, with totals over the host's devices. "
        "The op tools are built on it.",
    COLUMNS(columns),
    .rows = rows,
    .gives_order = true,
};

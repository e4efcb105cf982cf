// SELECT ops.name, parts.expression
// FROM xprof_fact_op_records AS ops JOIN xprof_hlo_op_parts AS parts USING (run, host, record);
#include "facts/op_parts.h"

#include "hlo/describe.h"
#include "hlo/print.h"
#include "tables/adapter/table.h"

static bool set_text(Cell *cell, Text text) {
  cell->value = text_value(text);
  return true;
}

static bool name(void *row, Cell *cell) {
  const OpPart *part = row;
  return set_text(cell, part->description ? part->description->name : part->instruction->name);
}

static bool category(void *row, Cell *cell) {
  const OpPart *part = row;
  return set_text(
      cell, part->description ? part->description->category : hlo_category(part->instruction));
}

static bool expression(void *row, Cell *cell) {
  const OpPart *part = row;
  if (part->description)
    return set_text(cell, op_record_expression(part->description, cell->scratch));
  hlo_print_expression(cell->scratch, part->instruction);
  return set_text(cell, buffer_text(cell->scratch));
}

static bool provenance(void *row, Cell *cell) {
  const OpPart *part = row;
  if (part->description) return set_text(cell, part->description->provenance);
  hlo_print_provenance(cell->scratch, part->instruction);
  return set_text(cell, cell->scratch->size ? buffer_text(cell->scratch) : TEXT_OF(":"));
}

// The rest is NULL for a fused instruction.
static const OpRecord *description_of(const void *row) {
  return ((const OpPart *)row)->description;
}

static bool flops(void *row, Cell *cell) {
  if (description_of(row)) cell->value = real_value(description_of(row)->cost.flops);
  return true;
}

static bool model_flops(void *row, Cell *cell) {
  if (description_of(row)) cell->value = real_value(description_of(row)->cost.model_flops);
  return true;
}

static bool source_file(void *row, Cell *cell) {
  return !description_of(row) || set_text(cell, description_of(row)->source_file);
}

static bool source_line(void *row, Cell *cell) {
  if (description_of(row)) cell->value = integer_value(description_of(row)->source_line);
  return true;
}

static bool source_stack(void *row, Cell *cell) {
  return !description_of(row) ||
         set_text(cell, op_record_stack(description_of(row), cell->scratch));
}

static const Column columns[] = {
    RUN_COLUMN,
    HOST_COLUMN,
    COLUMN(OpPart, record, "The op, in xprof_fact_op_records.", .pushdown = PUSH_KEY),
    COLUMN(OpPart, position, "Numbers the host's rows. Each part precedes its own parts."),
    COLUMN(OpPart, depth, "1 directly in the op, 2 in one of those parts, and so on."),
    COLUMN(OpPart, rank, "Its place among the parts beside it, from 1."),
    COLUMN(OpPart, max_rank, "The highest rank of it and of the parts that it lies in."),
    COLUMN(OpPart, children, "How many parts it has itself."),
    COMPUTED_COLUMN("name", VALUE_TEXT, name, "The instruction's name."),
    COMPUTED_COLUMN("category", VALUE_TEXT, category, "XLA's category for it."),
    COMPUTED_COLUMN("expression", VALUE_TEXT, expression, "Its HLO text."),
    COMPUTED_COLUMN("provenance", VALUE_TEXT, provenance, "Its framework op, as 'name:type'."),
    COMPUTED_COLUMN("flops", VALUE_REAL, flops,
                    "FLOPs per execution, scaled to the 16-bit rate. Like the rest, NULL unless "
                    "the runtime described the part."),
    COMPUTED_COLUMN("model_flops", VALUE_REAL, model_flops, "FLOPs per execution, not scaled."),
    COMPUTED_COLUMN("source_file", VALUE_TEXT, source_file, "The file of the innermost frame."),
    COMPUTED_COLUMN("source_line", VALUE_INTEGER, source_line, "The line in it."),
    COMPUTED_COLUMN("source_stack", VALUE_TEXT, source_stack, "One 'file:line:column' to a line."),
};

static bool rows(Profile *profile, Rows *out, Error *err) {
  const OpParts *parts = op_parts_of(profile, err);
  if (parts) *out = ROWS_OF(parts->list);
  return parts;
}

const Table op_parts_table = {
    .name = "xprof_hlo_op_parts",
    .doc = "One row per instruction inside a TPU op that ran, such as those of a fusion.",
    COLUMNS(columns),
    .rows = rows,
};

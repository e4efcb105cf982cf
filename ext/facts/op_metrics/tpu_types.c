#include "facts/op_metrics/tpu_types.h"

#include "facts/op_metrics/builder.h"

enum {
  PROGRAM_ID,
  SYMBOL_ID,
  CATEGORY,
  TF_OP,
  DEDUPLICATED_NAME,
  SOURCE,
  FLOPS,
  MODEL_FLOPS,
  BYTES,
  BREAKDOWN,
  STAT_COUNT,
};

static const char *const stat_names[STAT_COUNT] = {
    [PROGRAM_ID] = "program_id",
    [SYMBOL_ID] = "symbol_id",
    [CATEGORY] = "hlo_category",
    [TF_OP] = "tf_op",
    [DEDUPLICATED_NAME] = "deduplicated_name",
    [SOURCE] = "source",
    [FLOPS] = "flops",
    [MODEL_FLOPS] = "model_flops",
    [BYTES] = "bytes_accessed",
    [BREAKDOWN] = "memory_access_breakdown",
};

bool tpu_type_picker_init(StatPicker *picker, const Plane *plane, Error *err) {
  return stat_picker_init(picker, plane, stat_names, STAT_COUNT, err);
}

// One entry of the breakdown: {1: direction, 2: memory space, 3: bytes}.
static void add_access(OpCost *cost, Text message) {
  enum { READ = 1, WRITE = 2 };
  enum { HBM = 1, CMEM = 2, VMEM = 3 };
  uint64_t direction = 0;
  uint64_t space = 0;
  double bytes = 0;
  Wire wire = wire_over(message);
  for (WireField field; wire_next(&wire, &field);) {
    if (field.tag == WIRE_TAG(1, WIRE_VARINT)) direction = field.value;
    if (field.tag == WIRE_TAG(2, WIRE_VARINT)) space = field.value;
    if (field.tag == WIRE_TAG(3, WIRE_VARINT)) bytes = (double)field.value;
  }
  cost->has_breakdown = true;
  if (space == HBM) cost->hbm_bytes += bytes;
  if (space == CMEM && direction == READ) cost->cmem_read_bytes += bytes;
  if (space == CMEM && direction == WRITE) cost->cmem_write_bytes += bytes;
  if (space == VMEM && direction == READ) cost->vmem_read_bytes += bytes;
  if (space == VMEM && direction == WRITE) cost->vmem_write_bytes += bytes;
}

static OpCost cost_of(const Stat *stats) {
  OpCost cost = {.flops = (double)(uint64_t)stat_integer(&stats[FLOPS]),
                 .model_flops = (double)(uint64_t)stat_integer(&stats[MODEL_FLOPS]),
                 .bytes = (double)(uint64_t)stat_integer(&stats[BYTES])};
  if (cost.model_flops == 0) cost.model_flops = cost.flops;
  Wire wire = wire_over(stat_bytes(&stats[BREAKDOWN]));
  for (WireField field; wire_next(&wire, &field);) {
    if (field.tag == WIRE_TAG(1, WIRE_BYTES)) add_access(&cost, field.bytes);
  }
  return cost;
}

// XProf splits at the first colon, and so loses "C:/a.py:1".
static void read_source(OpRecord *record, Text source) {
  const size_t colon = text_find_char(source, ':');
  int64_t line = 0;
  if (colon == NOT_FOUND || colon == 0 || !text_to_int(text_skip(source, colon + 1), &line)) return;
  if (line < INT32_MIN || line > INT32_MAX || line == -1) return;
  record->source_file = text_head(source, colon);
  record->source_line = line;
}

TpuOpType tpu_type_describe(const StatPicker *picker, uint32_t type) {
  const EventType *event_type = &picker->plane->types[type];
  Stat stats[STAT_COUNT];
  stat_pick(picker, event_type->stats, stats);
  const ProgramId program = {(uint64_t)stat_integer(&stats[PROGRAM_ID]), true};
  const Text name = event_type->display_name.size ? event_type->display_name : event_type->name;

  TpuOpType op = {.record = op_record_new(program, name)};
  op.is_op = stats[PROGRAM_ID].kind != STAT_ABSENT && stat_integer(&stats[SYMBOL_ID]) != 0;
  OpRecord *record = &op.record;
  record->plane = picker->plane;
  record->type = event_type;
  record->core_type =
      picker->plane->kind == PLANE_SPARSE_CORE ? TEXT_OF("SparseCore") : TEXT_OF("TensorCore");
  if (stats[CATEGORY].kind == STAT_TEXT) record->category = stats[CATEGORY].text;
  if (stats[TF_OP].kind == STAT_TEXT) record->provenance = stats[TF_OP].text;
  if (stats[DEDUPLICATED_NAME].kind == STAT_TEXT) {
    record->deduplicated_name = stats[DEDUPLICATED_NAME].text;
  }
  read_source(record, stat_text(&stats[SOURCE]));
  record->cost = cost_of(stats);
  return op;
}

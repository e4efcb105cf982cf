#include "base/number.h"
#include "facts/op_metrics/builder.h"
#include "facts/timeline/groups.h"
#include "hlo/describe.h"
#include "hlo/print.h"
#include "xspace/event_index.h"
#include "xspace/fact.h"

void op_cost_add(OpCost *total, const OpCost *cost, double times) {
  total->flops += cost->flops * times;
  total->model_flops += cost->model_flops * times;
  total->bytes += cost->bytes * times;
  total->has_breakdown |= cost->has_breakdown;
  total->hbm_bytes += cost->hbm_bytes * times;
  total->cmem_read_bytes += cost->cmem_read_bytes * times;
  total->cmem_write_bytes += cost->cmem_write_bytes * times;
  total->vmem_read_bytes += cost->vmem_read_bytes * times;
  total->vmem_write_bytes += cost->vmem_write_bytes * times;
}

OpRecord op_record_new(ProgramId program, Text name) {
  const Text empty = TEXT_OF("");
  return (OpRecord){.parent = NO_INDEX,
                    .program = {program.value, true},
                    .name = name,
                    .category = empty,
                    .provenance = empty,
                    .deduplicated_name = empty,
                    .core_type = empty,
                    .source_line = NO_INT};
}

void op_record_repeat(OpRecord *record, const OpTimes *times) {
  const OpCost each = record->cost;
  record->times = *times;
  record->cost = (OpCost){0};
  op_cost_add(&record->cost, &each, (double)times->occurrences);
}

uint32_t op_metrics_add(OpMetrics *metrics, const OpRecord *record) {
  const struct {
    uint64_t program;
    uint32_t parent, name;
  } key = {record->program.value, record->parent, interner_borrow(&metrics->names, record->name)};
  if (key.name == NO_INDEX || !array_reserve(&metrics->records, 1)) return NO_INDEX;
  const uint32_t index = interner_add(&metrics->keys, KEY_OF(key));
  if (index == NO_INDEX) return NO_INDEX;
  OpRecord *total = &metrics->records.items[index];
  if (index == metrics->records.count) {
    *total = *record;
    total->index = (uint32_t)metrics->records.count++;
    return index;
  }
  op_times_add(&total->times, &record->times);
  op_cost_add(&total->cost, &record->cost, 1);
  if (total->category.size == 0) total->category = record->category;
  if (total->provenance.size == 0) total->provenance = record->provenance;
  if (total->deduplicated_name.size == 0) total->deduplicated_name = record->deduplicated_name;
  return index;
}

void op_metrics_close_device(OpMetrics *metrics, int64_t op_ps, int64_t extent_ps) {
  metrics->has_devices = true;
  metrics->op_ps += op_ps;
  metrics->total_ps += max_int(op_ps, extent_ps);
}

static bool keep_provenance(OpMetrics *metrics, const HloInstruction *instruction, Text *out) {
  Buffer printed = {0};
  hlo_print_provenance(&printed, instruction);
  *out = buffer_text(&printed);
  const bool ok = !printed.failed && arena_keep(&metrics->arena, out);
  buffer_free(&printed);
  return ok;
}

bool op_record_of_instruction(OpMetrics *metrics, ProgramId program,
                              const HloInstruction *instruction, HloSpeedups speedups,
                              OpRecord *out, Error *err) {
  HloCost cost;
  if (!hlo_cost(instruction, speedups, &cost, err)) return false;
  *out = op_record_new(program, instruction->name);
  if (!keep_provenance(metrics, instruction, &out->provenance)) return fail_no_memory(err);
  out->instruction = instruction;
  out->category = hlo_category(instruction);
  out->deduplicated_name = text_from(instruction->metadata->deduplicated_name);
  const HloSource source = hlo_source(instruction);
  if (source.file.size && source.line != -1) {
    out->source_file = source.file;
    out->source_line = source.line;
  }
  out->cost = (OpCost){.flops = (double)max_int(cost.device_flops, 0),
                       .model_flops = (double)max_int(cost.model_flops, 0),
                       .bytes = (double)max_int(cost.bytes, 0)};
  if (cost.bytes > 0) {
    out->cost.hbm_bytes =
        (double)max_int(cost.bytes_read, 0) + (double)max_int(cost.bytes_written, 0);
    out->cost.has_breakdown = out->cost.hbm_bytes > 0;
  }
  return true;
}

static bool build(Profile *profile, void *fact, Error *err) {
  OpMetrics *metrics = fact;
  const bool ok = profile_has_plane(profile, PLANE_TPU)   ? add_tpu_ops(metrics, profile, err)
                  : profile_has_plane(profile, PLANE_GPU) ? add_gpu_ops(metrics, profile, err)
                                                          : add_cpu_ops(metrics, profile, err);
  interner_free(&metrics->names);
  interner_free(&metrics->keys);
  return ok;
}

static void destroy(void *fact) {
  OpMetrics *metrics = fact;
  array_free(&metrics->records);
  array_free(&metrics->cpu_records);
  arena_free(&metrics->arena);
}

const OpMetrics *op_metrics_of(Profile *profile, Error *err) {
  static const FactKind op_metrics_fact = {sizeof(OpMetrics), build, destroy};
  return fact_get(profile, &op_metrics_fact, err);
}

Text op_record_expression(const OpRecord *record, Buffer *scratch) {
  if (record->type && record->type->display_name.size) return record->type->name;
  if (record->instruction) hlo_print_expression(scratch, record->instruction);
  return buffer_text(scratch);
}

Text op_record_stack(const OpRecord *record, Buffer *scratch) {
  if (record->type) {
    const Stat stack = stat_find(record->plane, record->type->stats, "source_stack");
    if (stack.kind == STAT_TEXT) return stack.text;
  }
  if (record->instruction) hlo_print_stack(scratch, record->instruction);
  return buffer_text(scratch);
}

bool op_record_is_feed(const OpRecord *record) {
  return text_contains(record->category, "infeed") || text_contains(record->category, "outfeed");
}

bool op_record_is_container(const OpRecord *record) {
  const Text category = record->category;
  return text_is(category, "call") || text_is(category, "conditional") ||
         text_is(category, "while") || text_is(category, "megacore fusion");
}

FrameworkOp op_record_framework_op(const OpRecord *record) {
  FrameworkOp op = {FRAMEWORK_UNKNOWN, record->name, NO_TEXT};
  if (record->provenance.size) op = framework_op_split(record->provenance);
  if (op.type.size == 0) op.type = TEXT_OF("Unknown");
  return op;
}

static bool read_eagerness(const OpRecord *record, bool *eager, Error *err) {
  const Line *line = record->first_line;
  if (!line) return true;
  const Groups *groups = groups_of(line->plane->profile, err);
  if (!groups) return false;
  Scan scan = {0};
  scan_line(&scan, line, NULL, err);
  if (scan_event_at(&scan, record->first_event)) {
    GroupCursor cursor = group_cursor(groups, line);
    const Stat own = stat_find(line->plane, scan.event.stats, "is_eager");
    *eager = event_is_eager(&cursor, &scan.event, &own);
  }
  return scan_finish(&scan);
}

typedef ARRAY(bool) Eagerness;  // By record.

static bool build_eagerness(Profile *profile, void *fact, Error *err) {
  const OpMetrics *metrics = op_metrics_of(profile, err);
  if (!metrics) return false;
  for (size_t i = 0; i < metrics->records.count; i++) {
    bool eager = false;
    if (!read_eagerness(&metrics->records.items[i], &eager, err)) return false;
    if (!array_push((Eagerness *)fact, eager)) return fail_no_memory(err);
  }
  return true;
}

static void destroy_eagerness(void *fact) { array_free((Eagerness *)fact); }

bool op_record_is_eager(const OpRecord *record, bool *eager, Error *err) {
  static const FactKind kind = {sizeof(Eagerness), build_eagerness, destroy_eagerness};
  *eager = false;
  if (!record->first_line) return true;
  const Eagerness *eagerness = fact_get(record->first_line->plane->profile, &kind, err);
  if (eagerness) *eager = eagerness->items[record->index];
  return eagerness;
}

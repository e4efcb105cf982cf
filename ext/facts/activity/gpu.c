// The kernels and copies of a GPU, each with the op that launched it.
#include "base/number.h"
#include "facts/activity/draft.h"
#include "facts/framework_op.h"

// The stats up to LABEL_COUNT decide the op.
enum {
  HLO_OP,
  HLO_MODULE,
  PROGRAM_ID,
  TF_OP,
  OLD_TF_OP,
  LABEL_COUNT,
  NAME_STACK = LABEL_COUNT,
  CORRELATION_ID,
  GRAPH_NODE,
  MEMCPY_DETAILS,
  MEMSET_DETAILS,
  STAT_COUNT,
};

static const char *const stat_names[] = {
    [HLO_OP] = "hlo_op",
    [HLO_MODULE] = "hlo_module",
    [PROGRAM_ID] = "program_id",
    [TF_OP] = "tf_op",
    [OLD_TF_OP] = "level 0",
    [NAME_STACK] = "name",
    [CORRELATION_ID] = "correlation_id",
    [GRAPH_NODE] = "cuda_graph_node_id",
    [MEMCPY_DETAILS] = "memcpy_details",
    [MEMSET_DETAILS] = "Memset_details",
};

// CUDA's driver may run the copies of a graph as kernels: "memcpy128", "memcpy32_post".
static bool is_drivers_copy(Text name) {
  const size_t size = strlen("memcpy");
  return name.size > size && text_starts_with(name, "memcpy") && name.data[size] >= '0' &&
         name.data[size] <= '9';
}

static bool is_copy(const Scan *scan) {
  return scan->stats[MEMCPY_DETAILS].kind != STAT_ABSENT ||
         is_drivers_copy(scan->line->plane->types[scan->event.type].name);
}

static bool is_fill(const Scan *scan) { return scan->stats[MEMSET_DETAILS].kind != STAT_ABSENT; }

static Text activity_kind(const Scan *scan) {
  if (is_copy(scan)) return TEXT_OF("memcpy");
  return is_fill(scan) ? TEXT_OF("memset") : TEXT_OF("kernel");
}

// XLA tags a whole graph as "command_buffer_7". Before 2025 it made each graph a computation of
// that name, and the tag may be the instruction that calls it.
static bool is_command_buffer(Profile *profile, const Op *op, bool *out, Error *err) {
  *out = text_starts_with(op->name, "command_buffer");
  if (*out || !text_starts_with(op->name, "call")) return true;
  const HloInstruction *instruction = NULL;
  if (!op_instruction(profile, op, &instruction, err)) return false;
  *out = instruction && instruction->opcode == HLO_CALL;
  return true;
}

// A kernel in a command buffer starts out as an op of its own, within its program.
static bool describe(const Scan *scan, Op *op, Error *err) {
  const Stat *stats = scan->stats;
  const Plane *plane = scan->line->plane;
  const Op kernel = {.origin = OP_FROM_KERNEL,
                     .name = plane->types[scan->event.type].name,
                     .category = activity_kind(scan)};

  if (stat_text(&stats[HLO_OP]).size) {
    *op = op_from_hlo_stats(stats[HLO_OP].text, &stats[HLO_MODULE], &stats[PROGRAM_ID]);
    op->name_stack = stat_text(&stats[NAME_STACK]);
    bool hidden = false;
    if (!is_command_buffer(plane->profile, op, &hidden, err)) return false;
    if (hidden) *op = (Op){kernel.origin, op->program, op->module, kernel.name, kernel.category};
    return true;
  }

  const Text tf_op = stat_text(&stats[stat_text(&stats[TF_OP]).size ? TF_OP : OLD_TF_OP]);
  const FrameworkOp framework = framework_op_split(tf_op);
  *op = kernel;
  if (framework.name.size && !text_is(framework.name, "XlaModule")) {
    *op = (Op){.origin = OP_FROM_FRAMEWORK,
               .name = framework.name,
               .category = framework.type.size ? framework.type : kernel.category,
               .name_stack = framework.name};
  }
  return true;
}

static bool keep_event(Draft *draft, OpCache *cache, const Scan *scan, Error *err) {
  const Stat *stats = scan->stats;
  uint32_t *op = op_cache_slot(cache, scan->event.type, stats, LABEL_COUNT);
  if (op && *op == NO_INDEX) {
    Op described;
    if (!describe(scan, &described, err)) return false;
    *op = op_set_add(&draft->ops, &described);
  }
  if (!op || *op == NO_INDEX) return fail_no_memory(err);

  const int64_t duration_ps = max_int(0, scan->event.duration_ps);
  const DeviceEvent event = {
      .start_ps = scan->event.start_ps,
      .duration_ps = duration_ps,
      .self_ps = duration_ps,
      .host_start_ps = scan->event.start_ps,
      .launch_ps = NO_INT,
      .run_id = stat_is_integer(&stats[CORRELATION_ID]) ? stats[CORRELATION_ID].integer : NO_INT,
      .op = *op,
      .type = scan->event.type,
      .line = (uint32_t)(scan->line - draft->device.plane->lines),
      .index = scan->event.index,
      // The upper half is the graph's id.
      .graph_node =
          stat_is_integer(&stats[GRAPH_NODE]) ? (uint32_t)stats[GRAPH_NODE].integer : NO_INDEX,
      .is_transfer = is_copy(scan) || is_fill(scan),
      .in_command_buffer =
          stat_text(&stats[HLO_OP]).size && draft->ops.list.items[*op].origin == OP_FROM_KERNEL,
  };
  return array_push(&draft->device.events, event) || fail_no_memory(err);
}

bool gpu_read(Draft *draft, Error *err) {
  const Plane *plane = draft->device.plane;
  StatPicker picker = {0};
  OpCache cache = {0};
  Scan scan = {0};
  bool ok = stat_picker_init(&picker, plane, stat_names, STAT_COUNT, err);
  for (size_t i = 0; ok && !scan.failed && i < plane->line_count; i++) {
    if (line_is_derived(&plane->lines[i]) || line_is_counters(&plane->lines[i])) continue;
    scan_line(&scan, &plane->lines[i], &picker, err);
    while (ok && scan_next(&scan)) {
      if (scan.event.occurrences == NO_INT) ok = keep_event(draft, &cache, &scan, err);
    }
  }
  stat_picker_free(&picker);
  op_cache_free(&cache);
  if (!scan_finish(&scan) || !ok) return false;
  return device_events_sort(&draft->device.events, err) && command_buffers_attribute(draft, err);
}

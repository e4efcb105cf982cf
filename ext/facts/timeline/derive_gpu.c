// Under each stream of a GPU: the modules, ops, scopes and source lines that its kernels belong to.

#include <inttypes.h>

#include "facts/timeline/derived.h"
#include "facts/timeline/plane_scan.h"
#include "facts/timeline/xprof_sort.h"
#include "hlo/catalog.h"

enum {
  KERNEL_DETAILS,
  GRAPH_EXECUTION,
  GRAPH_ID,
  HLO_OP,
  HLO_MODULE,
  PROGRAM_ID,
  TF_OP,
  RANGE_ID,
  CORRELATION_ID,
  GROUP_ID,
  STAT_COUNT,
};

static const char *const stat_names[STAT_COUNT] = {
    [KERNEL_DETAILS] = "kernel_details",
    [GRAPH_EXECUTION] = "cuda_graph_exec_id",
    [GRAPH_ID] = "cuda_graph_id",
    [HLO_OP] = "hlo_op",
    [HLO_MODULE] = "hlo_module",
    [PROGRAM_ID] = "program_id",
    [TF_OP] = "tf_op",
    [RANGE_ID] = "scope_range_id",
    [CORRELATION_ID] = "correlation_id",
    [GROUP_ID] = "group_id",
};

// In the order in which they are shown.
enum { SCOPES, FRAMEWORK_OPS, MODULES, XLA_OPS, SOURCES, COMMAND_BUFFERS, LINES_PER_STREAM };

static const char *const line_names[LINES_PER_STREAM] = {
    "Framework Name Scope", "Framework Ops",   "XLA Modules", "XLA Ops",
    "Source code",          "Command Buffers",
};

enum { MOST_STREAMS = 16 };  // XProf has line ids for no more.

// What the kernels of one op have in common.
typedef struct KernelPaths {
  Path module;
  Path xla_op;
  Path source;
  OpPath framework;
} KernelPaths;

typedef struct Gpu {
  Deriver *deriver;
  StatPicker picker;
  DerivedLine lines[LINES_PER_STREAM];
  Buffer key;
  Interner keys;
  ARRAY(KernelPaths) paths;  // By key.
  IntMap range_index;
  ARRAY(int64_t) range_parents;
} Gpu;

enum { STAT_ID_FIELD = 1, STAT_INT_FIELD = 4 };

// The tree of annotation scopes is kept in plane stats: each one's id is a scope, and its value
// that scope's parent.
static bool read_range_tree(Gpu *gpu, Error *err) {
  Plane *plane = profile_plane(gpu->deriver->out->plane->profile, "/host:__ScopeRangeCallStack__");
  Wire wire = plane ? plane->stats.wire : wire_over(NO_TEXT);
  for (WireField stat; wire_next(&wire, &stat);) {
    if (stat.tag != plane->stats.tag) continue;
    uint64_t id = 0;
    int64_t parent = 0;
    Wire fields = wire_over(stat.bytes);
    for (WireField field; wire_next(&fields, &field);) {
      if (field.tag == WIRE_TAG(STAT_ID_FIELD, WIRE_VARINT)) id = field.value;
      if (field.tag == WIRE_TAG(STAT_INT_FIELD, WIRE_VARINT)) parent = (int64_t)field.value;
    }
    if (int_map_get(&gpu->range_index, id) != NO_INDEX) continue;
    if (!int_map_put(&gpu->range_index, id, (uint32_t)gpu->range_parents.count) ||
        !array_push(&gpu->range_parents, parent)) {
      return fail_no_memory(err);
    }
  }
  return true;
}

// Fills the end of `ids` with the kernel's scope and its ancestors, outermost first.
static size_t find_range_ids(const Gpu *gpu, const Stat *own, int64_t *ids) {
  if (own->kind == STAT_ABSENT) return 0;
  size_t count = 0;
  for (int64_t id = stat_integer(own); count < MOST_DERIVED_LEVELS;) {
    ids[MOST_DERIVED_LEVELS - ++count] = id;
    const uint32_t index = int_map_get(&gpu->range_index, (uint64_t)id);
    if (index == NO_INDEX) break;
    id = gpu->range_parents.items[index];
  }
  return count;
}

static Path module_path(Deriver *deriver, Text module, ProgramId program) {
  if (module.size == 0) return (Path){0, 0};
  buffer_clear(&deriver->text);
  buffer_add(&deriver->text, module);
  if (program.known) buffer_printf(&deriver->text, "(%" PRIu64 ")", program.value);
  return derive_path(deriver, deriver_text(deriver));
}

// Nested ops are joined by "::".
static Path xla_op_path(Deriver *deriver, Text ops, Text module, ProgramId program) {
  Path path = {0, 0};
  for (size_t end = 0; end != NOT_FOUND && path.count < MOST_DERIVED_LEVELS;) {
    end = text_find(ops, "::");
    const Text op = text_head(ops, end);
    buffer_clear(&deriver->text);
    if (program.known) {
      buffer_add_uint(&deriver->text, program.value);
    } else {
      buffer_add(&deriver->text, module);
    }
    buffer_add_char(&deriver->text, '/');
    buffer_add(&deriver->text, op);
    path_extend(deriver, &path, derive_type(deriver, deriver_text(deriver), op));
    ops = text_skip(ops, op.size + 2);
  }
  return path;
}

static void describe_instruction(Deriver *deriver, const Hlo__Metadata *metadata,
                                 KernelPaths *paths) {
  buffer_clear(&deriver->text);
  buffer_printf(&deriver->text, "%s:%s", metadata->op_name, metadata->op_type);
  paths->framework = derive_op_path(deriver, deriver_text(deriver));
  if (!*metadata->source_file) return;
  buffer_clear(&deriver->text);
  buffer_add(&deriver->text, text_after_last(text_from(metadata->source_file), "/"));
  buffer_printf(&deriver->text, ":%" PRId32, metadata->source_line);
  paths->source = derive_path(deriver, deriver_text(deriver));
}

static bool describe_kernel(Deriver *deriver, const Stat *stats, KernelPaths *paths, Error *err) {
  const ProgramId program = {(uint64_t)stat_integer(&stats[PROGRAM_ID]),
                             stats[PROGRAM_ID].kind != STAT_ABSENT};
  const Text module_name = stat_text(&stats[HLO_MODULE]);
  const Text ops = stat_text(&stats[HLO_OP]);
  paths->module = module_path(deriver, module_name, program);
  if (stats[HLO_OP].kind == STAT_ABSENT) {
    paths->framework = derive_op_path(deriver, stat_text(&stats[TF_OP]));
    return true;
  }
  paths->xla_op = xla_op_path(deriver, ops, module_name, program);
  const HloModule *module = NULL;
  if (!hlo_module_of(deriver->out->plane->profile, program, &module, err)) return false;
  const HloInstruction *instruction = hlo_find(module, text_after_last(ops, "::"));
  if (instruction) describe_instruction(deriver, instruction->metadata, paths);
  return true;
}

static void add_to_key(Buffer *key, const Stat *stat) {
  const bool is_spelt_out = stat->kind == STAT_TEXT && !stat->reference;
  const int64_t parts[] = {stat->kind, stat->reference,
                           is_spelt_out ? (int64_t)stat->text.size : stat_integer(stat)};
  buffer_add(key, KEY_OF(parts));
  if (is_spelt_out) buffer_add(key, stat->text);
}

// NULL on failure.
static const KernelPaths *kernel_paths(Gpu *gpu, const Stat *stats, Error *err) {
  buffer_clear(&gpu->key);
  for (int name = HLO_OP; name <= TF_OP; name++) add_to_key(&gpu->key, &stats[name]);
  const uint32_t index =
      gpu->key.failed ? NO_INDEX : interner_add(&gpu->keys, buffer_text(&gpu->key));
  if (index < gpu->paths.count) return &gpu->paths.items[index];
  if (index == NO_INDEX || !array_push(&gpu->paths, (KernelPaths){.module = {0, 0}})) {
    (void)fail_no_memory(err);
    return NULL;
  }
  KernelPaths *paths = array_last(&gpu->paths);
  return describe_kernel(gpu->deriver, stats, paths, err) ? paths : NULL;
}

static void tag_innermost(Deriver *deriver, DerivedLine *line, uint32_t detail) {
  if (deriver->failed) return;
  const Detail *details = deriver->out->details.items;
  DerivedEvent *event = &line->events.loose.items[line->open[line->open_count - 1]];
  if (details[detail].stat_count >= details[event->detail].stat_count) event->detail = detail;
}

// A node of a CUDA graph: one event covers the kernels of each launch.
static void draw_graph_node(Gpu *gpu, const Stat *stats, const Origin *origin, bool has_xla_op) {
  Deriver *deriver = gpu->deriver;
  const bool has_launch = stats[CORRELATION_ID].kind != STAT_ABSENT;
  const int64_t launch = has_launch ? stat_integer(&stats[CORRELATION_ID]) : NO_INT;
  buffer_clear(&deriver->text);
  buffer_add_string(&deriver->text, "Command Buffer ");
  buffer_add_uint(&deriver->text, (uint64_t)stats[GRAPH_ID].integer);
  line_draw(deriver, &gpu->lines[COMMAND_BUFFERS], derive_path(deriver, deriver_text(deriver)),
            origin, &launch);

  const ShownStat tags[] = {shown_number(stat_names[GRAPH_ID], STAT_UINT, stats[GRAPH_ID].integer),
                            shown_number(stat_names[CORRELATION_ID], STAT_INT, launch)};
  const uint32_t detail = derive_detail(deriver, origin->group, tags, has_launch ? 2 : 1);
  tag_innermost(deriver, &gpu->lines[COMMAND_BUFFERS], detail);
  if (has_xla_op) tag_innermost(deriver, &gpu->lines[XLA_OPS], detail);
}

static bool draw_kernel(Gpu *gpu, const Stat *stats, const Origin *origin, Error *err) {
  Deriver *deriver = gpu->deriver;
  const KernelPaths *paths = kernel_paths(gpu, stats, err);
  if (!paths) return false;
  int64_t ids[MOST_DERIVED_LEVELS];
  const size_t id_count = find_range_ids(gpu, &stats[RANGE_ID], ids);
  const int64_t *range_ids = id_count > 0 ? ids + MOST_DERIVED_LEVELS - id_count : NULL;

  line_draw(deriver, &gpu->lines[MODULES], paths->module, origin, range_ids);
  line_draw(deriver, &gpu->lines[XLA_OPS], paths->xla_op, origin,
            id_count == paths->xla_op.count ? range_ids : NULL);
  line_draw(deriver, &gpu->lines[SCOPES], paths->framework.scopes, origin, NULL);
  line_draw(deriver, &gpu->lines[FRAMEWORK_OPS], paths->framework.op, origin, NULL);
  line_draw(deriver, &gpu->lines[SOURCES], paths->source, origin, NULL);
  if (stats[GRAPH_ID].kind == STAT_UINT && stats[GRAPH_ID].integer != 0) {
    draw_graph_node(gpu, stats, origin, paths->xla_op.count > 0);
  }
  return true;
}

static bool draw_stream(Gpu *gpu, const Line *line, Error *err) {
  GroupCursor cursor = group_cursor(gpu->deriver->groups, line);
  PlaneScan events;
  bool ok = plane_scan_start(&events, line, 1, false, &gpu->picker, err);
  for (const Scan *scan; ok && !gpu->deriver->failed && (scan = plane_scan_next(&events));) {
    const Event *event = &scan->event;
    const Stat *stats = scan->stats;
    if (stat_text(&stats[KERNEL_DETAILS]).size == 0 && stats[GRAPH_EXECUTION].kind == STAT_ABSENT) {
      continue;
    }
    const Origin origin = {event->start_ps, event->duration_ps,
                           event_group(&cursor, event, &stats[GROUP_ID])};
    ok = draw_kernel(gpu, stats, &origin, err);
  }
  return plane_scan_finish(&events) && ok;
}

static bool derive_stream(Gpu *gpu, const Line *line, uint32_t stream_tid, Error *err) {
  Deriver *deriver = gpu->deriver;
  const bool ok = draw_stream(gpu, line, err);
  for (uint32_t i = 0; i < LINES_PER_STREAM; i++) {
    buffer_clear(&deriver->text);
    buffer_printf(&deriver->text, "%s - from #%" PRId64, line_names[i], line->file_id);
    derive_track(deriver, deriver_text(deriver), stream_tid + 1 + i, &gpu->lines[i].events);
    gpu->lines[i].open_count = 0;
  }
  return ok;
}

// Streams that compute come first, then the busier ones.
static bool derive_streams(Gpu *gpu, Error *err) {
  const Plane *plane = gpu->deriver->out->plane;
  SortItem *streams = alloc_zeroed(plane->line_count, sizeof *streams);
  if (!streams) return fail_no_memory(err);
  size_t count = 0;
  for (uint32_t i = 0; i < plane->line_count; i++) {
    const Line *line = &plane->lines[i];
    if (line_is_derived(line)) continue;
    streams[count++] =
        (SortItem){!text_contains(line->name, "Compute"), -(int64_t)line->event_count, i, 0};
  }
  bool ok = xprof_sort(streams, count, err);
  for (uint32_t rank = 0; ok && rank < count && rank < MOST_STREAMS; rank++) {
    const uint32_t tid = 1 + rank * (1 + LINES_PER_STREAM);
    gpu->deriver->out->tracks.items[streams[rank].line].tid = tid;
    ok = derive_stream(gpu, &plane->lines[streams[rank].line], tid, err);
  }
  free(streams);
  return ok;
}

bool derive_gpu_lines(Deriver *deriver, Error *err) {
  const Plane *plane = deriver->out->plane;
  Gpu gpu = {.deriver = deriver};
  gpu.lines[SCOPES] = (DerivedLine){.dependents = {&gpu.lines[FRAMEWORK_OPS]}};
  gpu.lines[MODULES] = (DerivedLine){
      .dependents = {&gpu.lines[SCOPES], &gpu.lines[XLA_OPS], &gpu.lines[COMMAND_BUFFERS]}};
  const bool ok = stat_picker_init(&gpu.picker, plane, stat_names, STAT_COUNT, err) &&
                  read_range_tree(&gpu, err) && derive_streams(&gpu, err);
  stat_picker_free(&gpu.picker);
  buffer_free(&gpu.key);
  interner_free(&gpu.keys);
  array_free(&gpu.paths);
  int_map_free(&gpu.range_index);
  array_free(&gpu.range_parents);
  return ok;
}

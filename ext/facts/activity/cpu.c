// The ops that ran on a host's own threads: those of XLA:CPU, and those of TensorFlow.
#include <inttypes.h>
#include <stdio.h>

#include "base/number.h"
#include "facts/activity/draft.h"
#include "facts/framework_op.h"

// The stats up to LABEL_COUNT decide the op.
enum { HLO_OP, HLO_MODULE, PROGRAM_ID, ORDINAL, LABEL_COUNT, RUN_ID = LABEL_COUNT, STAT_COUNT };
static const char *const stat_names[] = {
    [HLO_OP] = "hlo_op",          [HLO_MODULE] = "hlo_module", [PROGRAM_ID] = "program_id",
    [ORDINAL] = "device_ordinal", [RUN_ID] = "run_id",
};

typedef struct Reader {
  const Plane *plane;
  Drafts *drafts;
  Arena *names;
  bool *is_tensorflow_op;  // By event type.
  IntMap draft_of_ordinal;
  OpCache cache;
  DeviceEvents line_events;
  uint32_t *draft_of_event;  // By position on the line.
} Reader;

static bool is_tensorflow_op(Text name) {
  const FrameworkOp op = framework_op_split(name);
  return op.kind == FRAMEWORK_TENSORFLOW && !text_ends_with(name, ":");
}

// Beside XLA's ops, "a:B" is somebody's annotation unless TensorFlow's executor is there too.
static bool find_tensorflow_ops(Reader *reader, bool has_xla_ops, bool *any) {
  const Plane *plane = reader->plane;
  bool possible = !has_xla_ops;
  for (size_t type = 0; !possible && type < plane->type_count; type++) {
    const Text name = plane->types[type].name;
    possible = text_is(name, "ExecutorState::Process") || text_is(name, "EagerExecute");
  }
  reader->is_tensorflow_op = alloc_zeroed(plane->type_count, sizeof(bool));
  for (size_t type = 0; possible && reader->is_tensorflow_op && type < plane->type_count; type++) {
    reader->is_tensorflow_op[type] = is_tensorflow_op(plane->types[type].name);
    *any |= reader->is_tensorflow_op[type];
  }
  return reader->is_tensorflow_op;
}

static uint32_t draft_of(Reader *reader, int64_t ordinal) {
  uint32_t index = int_map_get(&reader->draft_of_ordinal, (uint64_t)ordinal);
  if (index != NO_INDEX) return index;
  char digits[32];
  Text name = {digits, (size_t)snprintf(digits, sizeof digits, "CPU:%" PRId64, ordinal)};
  index = (uint32_t)reader->drafts->count;
  const bool added = arena_keep(reader->names, &name) &&
                     array_push(reader->drafts, (Draft){.device = {name, reader->plane}}) &&
                     int_map_put(&reader->draft_of_ordinal, (uint64_t)ordinal, index);
  return added ? index : NO_INDEX;
}

static bool is_xla_op(const Scan *scan) {
  return stat_text(&scan->stats[HLO_OP]).size && stat_is_integer(&scan->stats[ORDINAL]);
}

static Op describe(const Scan *scan) {
  const Stat *stats = scan->stats;
  if (is_xla_op(scan)) {
    return op_from_hlo_stats(stats[HLO_OP].text, &stats[HLO_MODULE], &stats[PROGRAM_ID]);
  }
  const FrameworkOp op = framework_op_split(scan->line->plane->types[scan->event.type].name);
  return (Op){OP_FROM_FRAMEWORK, .name = op.name, .category = op.type, .name_stack = op.name};
}

static bool keep_event(Reader *reader, const Scan *scan) {
  const uint32_t draft = draft_of(reader, is_xla_op(scan) ? scan->stats[ORDINAL].integer : 0);
  uint32_t *op = op_cache_slot(&reader->cache, scan->event.type, scan->stats, LABEL_COUNT);
  if (draft == NO_INDEX || !op) return false;
  if (*op == NO_INDEX) {
    const Op described = describe(scan);
    *op = op_set_add(&reader->drafts->items[draft].ops, &described);
  }
  const int64_t duration_ps = max_int(0, scan->event.duration_ps);
  const DeviceEvent event = {
      .start_ps = scan->event.start_ps,
      .duration_ps = duration_ps,
      .self_ps = duration_ps,
      .host_start_ps = scan->event.start_ps,
      .launch_ps = NO_INT,
      .run_id = stat_is_integer(&scan->stats[RUN_ID]) ? scan->stats[RUN_ID].integer : NO_INT,
      .op = *op,
      .type = scan->event.type,
      .line = (uint32_t)(scan->line - reader->plane->lines),
      .index = scan->event.index,
      .starts_execution = true,
  };
  if (*op == NO_INDEX) return false;
  reader->draft_of_event[event.index] = draft;
  return array_push(&reader->line_events, event);
}

// Ops nest on their thread, whichever device they belong to.
static bool read_line(Reader *reader, Scan *scan, Error *err) {
  reader->line_events.count = 0;
  reader->draft_of_event = alloc_zeroed(scan->line->event_count, sizeof(uint32_t));
  bool ok = reader->draft_of_event;
  while (ok && scan_next(scan)) {
    const bool is_op = is_xla_op(scan) || reader->is_tensorflow_op[scan->event.type];
    if (is_op && scan->event.occurrences == NO_INT) ok = keep_event(reader, scan);
  }
  ok = ok && (scan->failed || device_events_nest(&reader->line_events, err));
  for (size_t i = 0; ok && i < reader->line_events.count; i++) {
    const DeviceEvent *event = &reader->line_events.items[i];
    Draft *draft = &reader->drafts->items[reader->draft_of_event[event->index]];
    ok = array_push(&draft->device.events, *event);
  }
  free(reader->draft_of_event);
  return !scan->failed && (ok || fail_no_memory(err));
}

static bool read_lines(Reader *reader, Error *err) {
  const Plane *plane = reader->plane;
  const bool has_xla_ops = plane_has_stat_name(plane, stat_names[HLO_OP]) &&
                           plane_has_stat_name(plane, stat_names[ORDINAL]);
  bool has_ops = has_xla_ops;
  if (!find_tensorflow_ops(reader, has_xla_ops, &has_ops)) return fail_no_memory(err);
  if (!has_ops) return true;

  StatPicker picker = {0};
  Scan scan = {0};
  bool ok = stat_picker_init(&picker, plane, stat_names, STAT_COUNT, err);
  for (size_t i = 0; ok && i < plane->line_count; i++) {
    if (line_is_derived(&plane->lines[i])) continue;
    scan_line(&scan, &plane->lines[i], &picker, err);
    ok = read_line(reader, &scan, err);
  }
  stat_picker_free(&picker);
  return scan_finish(&scan) && ok;
}

// "CPU:2" before "CPU:10".
static int compare_drafts(const void *left, const void *right) {
  const Text a = ((const Draft *)left)->device.name;
  const Text b = ((const Draft *)right)->device.name;
  return a.size != b.size ? COMPARE(a.size, b.size) : text_compare(a, b);
}

bool cpu_read(const Plane *plane, Drafts *drafts, Arena *names, Error *err) {
  const size_t first = drafts->count;
  Reader reader = {plane, drafts, names};
  const bool ok = read_lines(&reader, err);
  free(reader.is_tensorflow_op);
  int_map_free(&reader.draft_of_ordinal);
  op_cache_free(&reader.cache);
  array_free(&reader.line_events);
  if (!ok || drafts->count == first) return ok;

  qsort(drafts->items + first, drafts->count - first, sizeof(Draft), compare_drafts);
  for (Draft *draft = drafts->items + first; draft < drafts->items + drafts->count; draft++) {
    if (!device_events_sort(&draft->device.events, err)) return false;
    draft_count_kept_events(draft);
  }
  return true;
}

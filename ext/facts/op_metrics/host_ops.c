#include "facts/op_metrics/host_ops.h"

#include "base/pipeline.h"
#include "base/sort.h"
#include "facts/framework_op.h"
#include "facts/timeline/groups.h"
#include "facts/timeline/order.h"
#include "xspace/fact.h"

enum { TF_OP, IS_EAGER, STAGE_ID, STAGE_CATEGORY, STAT_COUNT };

static const char *const stat_names[STAT_COUNT] = {"tf_op", "is_eager", "_ipl_stage_id",
                                                   "_ipl_stage_cat"};

typedef struct Pass {
  HostOps *total;
  const Plane *plane;
  const Groups *groups;
  StatPicker picker;
  FrameworkOp *by_type;
  HostOps stages;  // Only the names and types.
  IntMap stage_by_id;
} Pass;

// The beginning or the end of one op's execution.
typedef struct Mark {
  int64_t time_ps;
  uint32_t order;  // Twice the execution's number, plus 1 for its end.
  uint32_t op : 31;
  uint32_t is_eager : 1;
} Mark;

typedef struct OpenOp {
  uint32_t order;
  int64_t start_ps;
  int64_t children_ps;
} OpenOp;

typedef struct HostThread {
  HostOps ops;
  ARRAY(Mark) marks;
  ARRAY(OpenOp) open;
  IntMap op_by_type;
  int64_t last_infeed_start_ps;
  int64_t last_infeed_ps;
} HostThread;

static void host_ops_free(HostOps *ops) {
  array_free(&ops->list);
  interner_free(&ops->texts);
  interner_free(&ops->keys);
  *ops = (HostOps){0};
}

// NO_INDEX when out of memory. An op keeps its first type that is not empty.
static uint32_t find_op(HostOps *ops, int64_t stage, Text name, Text type) {
  const int64_t key[] = {stage, interner_add(&ops->texts, name)};
  const uint32_t type_index = interner_add(&ops->texts, type.data ? type : TEXT_OF(""));
  if (key[1] == NO_INDEX || type_index == NO_INDEX) return NO_INDEX;
  const uint32_t index = interner_add(&ops->keys, KEY_OF(key));
  const HostOp added = {index, stage, ops->texts.keys.items[key[1]]};
  if (index == NO_INDEX || (index == ops->list.count && !array_push(&ops->list, added))) {
    return NO_INDEX;
  }
  HostOp *op = &ops->list.items[index];
  if (op->type.size == 0) op->type = ops->texts.keys.items[type_index];
  return index;
}

static bool mark(HostThread *thread, const Event *event, uint32_t op, bool is_eager) {
  const uint32_t order = (uint32_t)thread->marks.count;
  return op != NO_INDEX &&
         array_push(&thread->marks, (Mark){event->start_ps, order, op, is_eager}) &&
         array_push(&thread->marks,
                    (Mark){event->start_ps + event->duration_ps, order + 1, op, is_eager});
}

static uint32_t op_of_type(const Pass *pass, HostThread *thread, uint32_t type) {
  uint32_t op = int_map_get(&thread->op_by_type, type);
  if (op != NO_INDEX) return op;
  op = find_op(&thread->ops, 0, pass->by_type[type].name, pass->by_type[type].type);
  return op != NO_INDEX && int_map_put(&thread->op_by_type, type, op) ? op : NO_INDEX;
}

// An event counts once for its name, if that is an op's, and once more for its `tf_op` stat.
static bool mark_event(const Pass *pass, HostThread *thread, const Scan *scan,
                       GroupCursor *cursor) {
  const Event *event = &scan->event;
  const Stat *stats = scan->stats;
  bool ok = true;
  if (stats[STAGE_ID].kind != STAT_ABSENT) {
    const uint32_t found =
        int_map_get(&pass->stage_by_id, (uint64_t)stat_integer(&stats[STAGE_ID]));
    const HostOp *stage = found == NO_INDEX ? NULL : &pass->stages.list.items[found];
    ok =
        !stage || mark(thread, event, find_op(&thread->ops, stage->stage, stage->name, stage->type),
                       stat_signed(&stats[IS_EAGER]) != 0);
  } else if (pass->by_type[event->type].kind != FRAMEWORK_UNKNOWN) {
    // Preprocessing decides only for TensorFlow's own ops.
    const bool is_eager = pass->by_type[event->type].kind == FRAMEWORK_TENSORFLOW
                              ? event_is_eager(cursor, event, &stats[IS_EAGER])
                              : stat_signed(&stats[IS_EAGER]) != 0;
    ok = mark(thread, event, op_of_type(pass, thread, event->type), is_eager);
  }
  if (!ok || stat_text(&stats[TF_OP]).size == 0) return ok;
  const FrameworkOp op = framework_op_split(stats[TF_OP].text);
  return mark(thread, event, find_op(&thread->ops, 0, op.name, op.type), false);
}

static bool mark_line(const Pass *pass, HostThread *thread, const Line *line, Error *err) {
  GroupCursor cursor = group_cursor(pass->groups, line);
  SortedScan sorted = {0};
  const bool sorts = line_regions(pass->groups, line)->count > 0;
  bool ok = !sorts || sorted_scan_start(&sorted, line, &pass->picker, err);
  if (!sorts) scan_line(&sorted.scan, line, &pass->picker, err);
  while (ok && (sorts ? sorted_scan_next(&sorted) : scan_next(&sorted.scan))) {
    ok = mark_event(pass, thread, &sorted.scan, &cursor) || fail_no_memory(err);
  }
  return sorted_scan_finish(&sorted) && ok;
}

static int compare_marks(const void *left, const void *right) {
  const Mark *a = left;
  const Mark *b = right;
  return a->time_ps != b->time_ps ? COMPARE(a->time_ps, b->time_ps) : COMPARE(a->order, b->order);
}

static void note_infeed(HostThread *thread, int64_t start_ps, int64_t time_ps) {
  if (thread->last_infeed_start_ps || thread->last_infeed_ps) {
    thread->ops.infeed_enqueue_ps += thread->last_infeed_ps;
    thread->ops.infeed_interval_ps += start_ps - thread->last_infeed_start_ps;
  }
  thread->last_infeed_start_ps = start_ps;
  thread->last_infeed_ps = time_ps;
}

// XProf discards whatever is open above the op that ends, and everything if that op is not open.
// So a child that ends with its parent is lost, and takes the open ancestors with it.
static void end_op(HostThread *thread, const Mark *end) {
  while (thread->open.count && array_last(&thread->open)->order != end->order - 1)
    thread->open.count--;
  if (thread->open.count == 0) return;
  const OpenOp begun = thread->open.items[--thread->open.count];
  const int64_t time_ps = end->time_ps - begun.start_ps;
  HostOp *op = &thread->ops.list.items[end->op];
  op->occurrences++;
  op->time_ps += time_ps;
  op->self_ps += time_ps - begun.children_ps;
  op->is_eager |= end->is_eager;
  thread->ops.op_ps += time_ps - begun.children_ps;
  if (thread->open.count) array_last(&thread->open)->children_ps += time_ps;
  if (text_starts_with(op->type, "InfeedEnqueue")) note_infeed(thread, begun.start_ps, time_ps);
}

static void free_thread(void *slot) {
  HostThread *thread = slot;
  host_ops_free(&thread->ops);
  array_free(&thread->marks);
  array_free(&thread->open);
  int_map_free(&thread->op_by_type);
  *thread = (HostThread){0};
}

static bool measure_thread(void *context, size_t index, void *slot, Error *err) {
  const Pass *pass = context;
  HostThread *thread = slot;
  const Line *line = &pass->plane->lines[index];
  if (line_is_derived(line)) return true;
  if (!mark_line(pass, thread, line, err)) return false;
  if (!array_sort_long(&thread->marks, compare_marks, err)) return false;
  for (size_t i = 0; i < thread->marks.count; i++) {
    const Mark *next = &thread->marks.items[i];
    if (next->order % 2) {
      end_op(thread, next);
    } else if (!array_push(&thread->open, (OpenOp){next->order, next->time_ps, 0})) {
      return fail_no_memory(err);
    }
  }
  if (thread->marks.count) {
    const int64_t extent_ps = array_last(&thread->marks)->time_ps - thread->marks.items[0].time_ps;
    thread->ops.total_ps = max_int(extent_ps, thread->ops.op_ps);
  }
  array_free(&thread->marks);
  return true;
}

static bool merge_thread(void *context, void *slot, Error *err) {
  HostOps *total = ((Pass *)context)->total;
  const HostOps *ops = &((HostThread *)slot)->ops;
  total->total_ps += ops->total_ps;
  total->op_ps += ops->op_ps;
  total->infeed_enqueue_ps += ops->infeed_enqueue_ps;
  total->infeed_interval_ps += ops->infeed_interval_ps;
  for (size_t i = 0; i < ops->list.count; i++) {
    const HostOp *op = &ops->list.items[i];
    if (op->occurrences == 0) continue;
    const uint32_t index = find_op(total, op->stage, op->name, op->type);
    if (index == NO_INDEX) return fail_no_memory(err);
    HostOp *sum = &total->list.items[index];
    sum->occurrences += op->occurrences;
    sum->time_ps += op->time_ps;
    sum->self_ps += op->self_ps;
    sum->is_eager |= op->is_eager;
  }
  free_thread(slot);
  return true;
}

// An input pipeline stage is named by the first event that gives its category.
static bool find_stages(Pass *pass, const Line *line, Error *err) {
  Scan scan = {0};
  scan_line(&scan, line, &pass->picker, err);
  bool ok = true;
  while (ok && scan_next(&scan)) {
    if (!scan.stats[STAGE_ID].kind || !scan.stats[STAGE_CATEGORY].kind) continue;
    const int64_t id = stat_integer(&scan.stats[STAGE_ID]);
    if (int_map_get(&pass->stage_by_id, (uint64_t)id) != NO_INDEX) continue;
    const uint32_t stage = find_op(&pass->stages, id, pass->plane->types[scan.event.type].name,
                                   stat_text(&scan.stats[STAGE_CATEGORY]));
    ok = (stage != NO_INDEX && int_map_put(&pass->stage_by_id, (uint64_t)id, stage)) ||
         fail_no_memory(err);
  }
  return scan_finish(&scan) && ok;
}

static bool run(Pass *pass, Error *err) {
  const Plane *plane = pass->plane;
  pass->by_type = alloc_zeroed(plane->type_count, sizeof *pass->by_type);
  if (!pass->by_type) return fail_no_memory(err);
  if (!stat_picker_init(&pass->picker, plane, stat_names, STAT_COUNT, err)) return false;
  const bool has_stages = pass->picker.known >> STAGE_CATEGORY & 1;
  bool has_ops = has_stages || pass->picker.known >> TF_OP & 1;
  for (size_t i = 0; i < plane->type_count; i++) {
    pass->by_type[i] = framework_op_split(plane->types[i].name);
    has_ops |= pass->by_type[i].kind != FRAMEWORK_UNKNOWN;
  }
  for (size_t i = 0; i < plane->line_count; i++) {
    pass->total->has_threads |= !line_is_derived(&plane->lines[i]);
    if (has_stages && !find_stages(pass, &plane->lines[i], err)) return false;
  }
  if (!has_ops) return true;
  pass->groups = groups_of(plane->profile, err);
  const Pipeline threads = {plane->line_count, pass,         sizeof(HostThread),
                            measure_thread,    merge_thread, free_thread};
  return pass->groups && pipeline_run(&threads, err);
}

static bool build(Profile *profile, void *fact, Error *err) {
  Plane *plane = profile_plane(profile, "/host:CPU");
  if (!plane) return true;
  Pass pass = {.total = fact, .plane = plane};
  const bool ok = plane_load(plane, err) && run(&pass, err);
  free(pass.by_type);
  stat_picker_free(&pass.picker);
  host_ops_free(&pass.stages);
  int_map_free(&pass.stage_by_id);
  return ok;
}

static void destroy(void *fact) { host_ops_free(fact); }

const HostOps *host_ops_of(Profile *profile, Error *err) {
  static const FactKind host_ops_fact = {sizeof(HostOps), build, destroy};
  return fact_get(profile, &host_ops_fact, err);
}

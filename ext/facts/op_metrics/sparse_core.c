#include "facts/op_metrics/sparse_core.h"

#include "facts/op_metrics/builder.h"
#include "facts/op_metrics/tpu_types.h"
#include "facts/timeline/order.h"

typedef struct Module {
  int64_t start_ps;
  int64_t end_ps;
  int64_t latest_end_ps;  // Of this module and those before it.
  uint32_t index;
  uint32_t offload;  // Among those wanted, or NO_INDEX.
} Module;

typedef struct OffloadedOp {
  uint32_t offload;
  uint32_t type;
  const Plane *plane;
  OpTimes times;
} OffloadedOp;

typedef struct Collector {
  Interner offloads;            // Those that a TensorCore op launched.
  ARRAY(const Plane *) owners;  // By offload. XProf keeps the last plane that has it.
  ARRAY(OffloadedOp) ops;

  const Plane *plane;
  ARRAY(Module) modules;
  IntMap positions;  // By offload and type, into `ops`, for the current line.
  size_t line_start;
} Collector;

static void forget_modules(void *context) { ((Collector *)context)->modules.count = 0; }

static bool note_modules(void *context, const TpuEvent *events, size_t count, Error *err) {
  Collector *collector = context;
  for (const TpuEvent *event = events; event < events + count; event++) {
    const Offload *offload = tpu_event_offload(event);
    if (!offload) continue;
    const Module module = {.start_ps = event->device_start_ps,
                           .end_ps = event->device_start_ps + event->time_ps,
                           .index = event->index,
                           .offload = interner_find(&collector->offloads, KEY_OF(*offload))};
    if (!array_push(&collector->modules, module)) return fail_no_memory(err);
  }
  return true;
}

static int compare_modules(const void *left, const void *right) {
  const Module *a = left;
  const Module *b = right;
  const int order = compare_spans(a->start_ps, a->end_ps, b->start_ps, b->end_ps);
  return order ? order : COMPARE(a->index, b->index);
}

static bool find_modules(Collector *collector, Error *err) {
  const Line *line = plane_line(collector->plane, "Sparse Core Modules");
  const TpuVisitor visitor = {collector, note_modules, forget_modules, NULL};
  collector->modules.count = 0;
  if (line && !tpu_events_visit(line, &visitor, err)) return false;
  array_sort(&collector->modules, compare_modules);
  int64_t latest_end_ps = INT64_MIN;
  for (size_t i = 0; i < collector->modules.count; i++) {
    Module *module = &collector->modules.items[i];
    module->latest_end_ps = latest_end_ps = max_int(latest_end_ps, module->end_ps);
  }
  return true;
}

// Only the first module that has not ended before the op begins can hold it.
static const Module *module_of(const Collector *collector, const TpuEvent *event) {
  size_t low = 0;
  for (size_t high = collector->modules.count; low < high;) {
    const size_t middle = low + (high - low) / 2;
    if (collector->modules.items[middle].latest_end_ps < event->device_start_ps)
      low = middle + 1;
    else
      high = middle;
  }
  if (low == collector->modules.count) return NULL;
  const Module *module = &collector->modules.items[low];
  const bool holds = module->start_ps <= event->device_start_ps &&
                     event->device_start_ps + event->time_ps <= module->end_ps;
  return holds ? module : NULL;
}

static void forget_ops(void *context) {
  Collector *collector = context;
  collector->ops.count = collector->line_start;
  int_map_free(&collector->positions);
}

static bool note_op(Collector *collector, const TpuEvent *event, Error *err) {
  const Module *module = module_of(collector, event);
  if (!module || module->offload == NO_INDEX) return true;
  collector->owners.items[module->offload] = collector->plane;
  const uint64_t key = (uint64_t)module->offload << 32 | event->type;
  const uint32_t position = int_map_get(&collector->positions, key);
  const OpTimes times = tpu_event_times(event);
  if (position != NO_INDEX) {
    op_times_add(&collector->ops.items[position].times, &times);
    return true;
  }
  const OffloadedOp op = {module->offload, event->type, collector->plane, times};
  return (int_map_put(&collector->positions, key, (uint32_t)collector->ops.count) &&
          array_push(&collector->ops, op)) ||
         fail_no_memory(err);
}

static bool note_ops(void *collector, const TpuEvent *events, size_t count, Error *err) {
  for (size_t i = 0; i < count; i++) {
    if (!note_op(collector, &events[i], err)) return false;
  }
  return true;
}

static bool collect(Collector *collector, Profile *profile, Error *err) {
  const TpuVisitor visitor = {collector, note_ops, forget_ops, NULL};
  for (size_t i = 0; i < profile->plane_count; i++) {
    const Plane *plane = collector->plane = &profile->planes[i];
    const Line *line =
        plane->kind == PLANE_SPARSE_CORE ? plane_line(plane, "Sparse Core Ops") : NULL;
    collector->line_start = collector->ops.count;
    if (line && !(find_modules(collector, err) && tpu_events_visit(line, &visitor, err)))
      return false;
  }
  return true;
}

static int compare_ops(const void *left, const void *right) {
  const OffloadedOp *a = left;
  const OffloadedOp *b = right;
  return a->offload != b->offload ? COMPARE(a->offload, b->offload) : COMPARE(a->type, b->type);
}

// The ops must be sorted.
static size_t first_op_of(const Collector *collector, uint32_t offload) {
  size_t low = 0;
  for (size_t high = collector->ops.count; low < high;) {
    const size_t middle = low + (high - low) / 2;
    if (collector->ops.items[middle].offload < offload)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

static bool add_children(OpMetrics *metrics, const Collector *collector, const Offloader *parent,
                         Error *err) {
  const uint32_t offload = interner_find(&collector->offloads, KEY_OF(parent->offload));
  const Plane *plane = collector->owners.items[offload];
  if (!plane) return true;
  StatPicker picker;
  bool ok = tpu_type_picker_init(&picker, plane, err);
  for (size_t i = first_op_of(collector, offload); ok && i < collector->ops.count; i++) {
    const OffloadedOp *op = &collector->ops.items[i];
    if (op->offload != offload) break;
    if (op->plane != plane) continue;
    TpuOpType child = tpu_type_describe(&picker, op->type);
    child.record.parent = parent->record;
    op_record_repeat(&child.record, &op->times);
    ok = !child.is_op || op_metrics_add(metrics, &child.record) != NO_INDEX || fail_no_memory(err);
  }
  stat_picker_free(&picker);
  return ok;
}

bool add_sparse_core_ops(OpMetrics *metrics, Profile *profile, const Offloader *offloaders,
                         size_t count, Error *err) {
  Collector collector = {0};
  bool ok = true;
  for (size_t i = 0; ok && i < count; i++) {
    ok = (interner_add(&collector.offloads, KEY_OF(offloaders[i].offload)) != NO_INDEX &&
          array_push(&collector.owners, NULL)) ||
         fail_no_memory(err);
  }
  ok = ok && collect(&collector, profile, err);
  array_sort(&collector.ops, compare_ops);
  for (size_t i = 0; ok && i < count; i++)
    ok = add_children(metrics, &collector, &offloaders[i], err);
  interner_free(&collector.offloads);
  array_free(&collector.owners);
  array_free(&collector.ops);
  array_free(&collector.modules);
  int_map_free(&collector.positions);
  return ok;
}

#include "facts/time/executions.h"

#include "base/number.h"
#include "facts/timeline/order.h"

const Line *module_line(const Plane *plane) {
  if (plane->kind == PLANE_TPU) return plane_line(plane, "XLA Modules");
  return plane->kind == PLANE_SPARSE_CORE ? plane_line(plane, "Sparse Core Modules") : NULL;
}

static bool read_modules(const Line *line, Executions *out, Error *err) {
  Interner programs = {0};
  SortedScan sorted = {0};
  bool ok = sorted_scan_start(&sorted, line, NULL, err);
  while (ok && sorted_scan_next(&sorted)) {
    const Event *event = &sorted.scan.event;
    const Text name = line->plane->types[event->type].name;
    const Execution execution = {.program = interner_borrow(&programs, name),
                                 .module = text_head(name, text_find_last_char(name, '(')),
                                 .host_start_ps = event->start_ps,
                                 .start_ps = event->start_ps,
                                 .end_ps = event->start_ps + event->duration_ps,
                                 .busy_ps = event->duration_ps};
    ok = (execution.program != NO_INDEX && array_push(out, execution)) || fail_no_memory(err);
  }
  interner_free(&programs);
  return sorted_scan_finish(&sorted) && ok;
}

static void shift(Execution *execution, int64_t by_ps) {
  execution->start_ps += by_ps;
  execution->end_ps += by_ps;
}

// Modules are timed on the host's axis, which can be 0.2 s off the device's clock for a while.
// Each takes the difference from its first op.
static bool move_to_device_clock(const ActiveDevice *device, Executions *executions, Error *err) {
  size_t moved = 0;
  int64_t lead_ps = 0;
  int64_t host_end_ps = INT64_MIN;
  DeviceWalk walk;
  device_walk_start(&walk, device, err);
  while (device_walk_next(&walk)) {
    const DeviceEvent *op = &walk.event;
    lead_ps = op->start_ps - op->host_start_ps;
    while (moved < executions->count &&
           executions->items[moved].host_start_ps <= op->host_start_ps) {
      host_end_ps = executions->items[moved].end_ps;
      shift(&executions->items[moved++], lead_ps);
    }
    if (op->host_start_ps < host_end_ps) {
      Execution *current = &executions->items[moved - 1];
      current->end_ps = max_int(current->end_ps, op->start_ps + op->duration_ps);
    }
  }
  while (moved < executions->count) shift(&executions->items[moved++], lead_ps);
  return device_walk_finish(&walk);
}

typedef struct OpUse {
  uint32_t program;
  int64_t executions;
} OpUse;

typedef struct ProgramUse {
  int64_t repeats;                // About how often it ran.
  uint32_t anchor;                // The first op that runs equally often each time.
  int64_t anchors_per_execution;  // 0 until there is an anchor.
  int64_t anchors_seen;
  size_t current_plus_one;  // Into the executions.
  int64_t run_id;
} ProgramUse;

// Cuts a stream of ops into executions.
typedef struct Cutter {
  const Activity *activity;
  const ActiveDevice *device;
  OpUse *ops;
  ProgramUse *programs;
} Cutter;

static bool number_programs(Cutter *cutter, Error *err) {
  IntMap ids = {0};
  Interner names = {0};
  uint32_t count = 0;
  bool ok = true;
  for (size_t i = 0; ok && i < cutter->activity->ops.count; i++) {
    const Op *op = &cutter->activity->ops.items[i];
    const uint32_t name = interner_borrow(&names, op->module);
    const uint64_t key = op->program.known ? op->program.value : ~(uint64_t)name;
    uint32_t program = int_map_get(&ids, key);
    if (program == NO_INDEX) program = count++;
    cutter->ops[i].program = program;
    ok = (name != NO_INDEX && int_map_put(&ids, key, program)) || fail_no_memory(err);
  }
  int_map_free(&ids);
  interner_free(&names);
  return ok;
}

static bool count_executions(Cutter *cutter, Error *err) {
  DeviceWalk walk;
  device_walk_start(&walk, cutter->device, err);
  while (device_walk_next(&walk)) {
    cutter->ops[walk.event.op].executions += walk.event.starts_execution && !walk.event.is_transfer;
  }
  return device_walk_finish(&walk);
}

static int compare_uses(const void *left, const void *right) {
  const OpUse *a = left;
  const OpUse *b = right;
  return a->program != b->program ? COMPARE(a->program, b->program)
                                  : COMPARE(a->executions, b->executions);
}

// Ops in a loop run more often than their program, and a few in a conditional less often. So the
// program ran as often as the op at the first decile.
static bool estimate_repeats(Cutter *cutter, Error *err) {
  ARRAY(OpUse) used = {0};
  if (!array_reserve(&used, cutter->activity->ops.count)) return fail_no_memory(err);
  for (size_t i = 0; i < cutter->activity->ops.count; i++) {
    if (cutter->ops[i].executions > 0) used.items[used.count++] = cutter->ops[i];
  }
  array_sort(&used, compare_uses);
  for (size_t first = 0, end = 0; first < used.count; first = end) {
    const uint32_t program = used.items[first].program;
    while (end < used.count && used.items[end].program == program) end++;
    cutter->programs[program].repeats = used.items[first + (end - first) / 10].executions;
  }
  array_free(&used);
  return true;
}

static void try_anchor(ProgramUse *program, uint32_t op, int64_t executions) {
  // A capture that ends within an execution gives the early ops one more.
  if (executions == program->repeats + 1) executions--;
  if (program->repeats == 0 || executions % program->repeats != 0) return;
  program->anchor = op;
  program->anchors_per_execution = executions / program->repeats;
}

// Whether the event is the first of another execution than the program's current one.
static bool starts_anew(const Cutter *cutter, ProgramUse *program, const DeviceEvent *event) {
  if (cutter->device->plane->kind == PLANE_HOST && event->run_id != NO_INT) {
    const bool changed = event->run_id != program->run_id;
    program->run_id = event->run_id;
    return changed;
  }
  if (!event->starts_execution || event->is_transfer) return false;
  if (program->anchors_per_execution == 0) {
    try_anchor(program, event->op, cutter->ops[event->op].executions);
  }
  if (program->anchors_per_execution == 0 || event->op != program->anchor) return false;
  const int64_t seen = program->anchors_seen++;
  return seen > 0 && seen % program->anchors_per_execution == 0;
}

static bool add_event(Cutter *cutter, const DeviceEvent *event, Executions *out) {
  const uint32_t number = cutter->ops[event->op].program;
  const Text module = cutter->activity->ops.items[event->op].module;
  ProgramUse *program = &cutter->programs[number];
  // Outside XLA, only kernels that recur are evidence of a step.
  if (module.size == 0 && (event->is_transfer || program->repeats < 2)) return true;

  if (starts_anew(cutter, program, event) || program->current_plus_one == 0) {
    const Execution fresh = {number,          module,          event->host_start_ps,
                             event->start_ps, event->start_ps, 0};
    if (!array_push(out, fresh)) return false;
    program->current_plus_one = out->count;
  }
  Execution *execution = &out->items[program->current_plus_one - 1];
  execution->end_ps = max_int(execution->end_ps, event->start_ps + event->duration_ps);
  execution->busy_ps += event->self_ps;
  return true;
}

static bool cut(Cutter *cutter, Executions *out, Error *err) {
  bool ok = true;
  DeviceWalk walk;
  device_walk_start(&walk, cutter->device, err);
  while (ok && device_walk_next(&walk)) {
    ok = add_event(cutter, &walk.event, out) || fail_no_memory(err);
  }
  return device_walk_finish(&walk) && ok;
}

bool executions_find(const Activity *activity, const ActiveDevice *device, Executions *out,
                     Error *err) {
  const Line *modules = module_line(device->plane);
  if (modules && modules->event_count > 0) {
    return read_modules(modules, out, err) &&
           (!device->clocks_differ || move_to_device_clock(device, out, err));
  }
  Cutter cutter = {activity, device, alloc_zeroed(activity->ops.count, sizeof(OpUse)),
                   alloc_zeroed(activity->ops.count, sizeof(ProgramUse))};
  const bool ok = ((cutter.ops && cutter.programs) || fail_no_memory(err)) &&
                  number_programs(&cutter, err) && count_executions(&cutter, err) &&
                  estimate_repeats(&cutter, err) && cut(&cutter, out, err);
  free(cutter.ops);
  free(cutter.programs);
  return ok;
}

// Reads all devices of a host, and merges their ops into one list.
#include "base/interrupt.h"
#include "base/number.h"
#include "base/parallel.h"
#include "facts/activity/draft.h"
#include "hlo/catalog.h"
#include "hlo/describe.h"
#include "xspace/fact.h"

enum {
  ACCELERATORS = PLANES_OF(PLANE_GPU) | PLANES_OF(PLANE_TPU) | PLANES_OF(PLANE_SPARSE_CORE),
};

static void device_free(ActiveDevice *device) {
  array_free(&device->events);
  op_line_free(device->op_line);
}

static bool read_accelerator(void *context, size_t index, Error *err) {
  Draft *draft = &((Drafts *)context)->items[index];
  return draft->device.plane->kind == PLANE_GPU ? gpu_read(draft, err) : tpu_read(draft, err);
}

static bool read_accelerators(Profile *profile, Drafts *drafts, Error *err) {
  if (!planes_load(profile, ACCELERATORS, err)) return false;
  for (size_t i = 0; i < profile->plane_count; i++) {
    const Plane *plane = &profile->planes[i];
    if (!(PLANES_OF(plane->kind) & ACCELERATORS)) continue;
    const ActiveDevice device = {.name = text_skip(plane->name, strlen("/device:")),
                                 .plane = plane};
    if (!array_push(drafts, (Draft){.device = device})) return fail_no_memory(err);
  }
  if (!parallel_for(drafts->count, read_accelerator, drafts, err)) return false;
  return !profile_has_plane(profile, PLANE_GPU) || gpu_find_executions(profile, drafts, err);
}

static bool any_events(const Drafts *drafts) {
  for (size_t i = 0; i < drafts->count; i++) {
    if (drafts->items[i].device.event_count) return true;
  }
  return false;
}

static bool read_cpus(Profile *profile, Drafts *drafts, Arena *names, Error *err) {
  for (size_t i = 0; i < profile->plane_count; i++) {
    Plane *plane = &profile->planes[i];
    if (plane->kind != PLANE_HOST) continue;
    if (!plane_load(plane, err) || !cpu_read(plane, drafts, names, err)) return false;
  }
  return true;
}

static void add_totals(OpTotals *sum, const OpTotals *part) {
  sum->executions += part->executions;
  sum->events += part->events;
  sum->total_ps += part->total_ps;
  sum->self_ps += part->self_ps;
  sum->min_event_ps = min_int(sum->min_event_ps, part->min_event_ps);
  sum->command_buffer_ps += part->command_buffer_ps;
}

// Adds the ops that ran to `all`, and makes the device's events refer to those.
static bool merge_ops(Draft *draft, OpSet *all) {
  const Ops *ops = &draft->ops.list;
  uint32_t *new_index = alloc_zeroed(ops->count, sizeof *new_index);
  bool ok = new_index;
  for (size_t i = 0; ok && i < ops->count; i++) {
    if (!ops->items[i].totals.events) continue;
    new_index[i] = op_set_add(all, &ops->items[i]);
    ok = new_index[i] != NO_INDEX;
    if (ok) add_totals(&all->list.items[new_index[i]].totals, &ops->items[i].totals);
  }
  if (ok) {
    DeviceEvents *events = &draft->device.events;
    for (size_t i = 0; i < events->count; i++) events->items[i].op = new_index[events->items[i].op];
    if (draft->device.op_line) op_line_renumber(draft->device.op_line, new_index);
  }
  free(new_index);
  return ok;
}

static bool merge(Drafts *drafts, Activity *activity, Error *err) {
  OpSet all = {.texts = activity->arena};
  bool ok = true;
  for (size_t i = 0; ok && i < drafts->count; i++) {
    Draft *draft = &drafts->items[i];
    ok = merge_ops(draft, &all);
    if (!ok || !draft->device.event_count) continue;
    ok = array_push(&activity->devices, draft->device);
    if (ok) draft->device = (ActiveDevice){0};
  }
  activity->ops = all.list;
  activity->arena = all.texts;
  op_set_free(&(OpSet){.keys = all.keys, .key = all.key});
  return ok || fail_no_memory(err);
}

bool op_instruction(Profile *profile, const Op *op, const HloInstruction **instruction,
                    Error *err) {
  const HloModule *module = NULL;
  const bool may_have_one = op->origin == OP_FROM_HLO && op->program.known;
  if (may_have_one && !hlo_module_of(profile, op->program, &module, err)) return false;
  *instruction = hlo_find(module, op->name);
  return true;
}

bool ops_load_modules(Profile *profile, const Ops *ops, Error *err) {
  ProgramId *ids = alloc_zeroed(ops->count, sizeof *ids);
  if (!ids) return fail_no_memory(err);
  size_t count = 0;
  for (size_t i = 0; i < ops->count; i++) {
    if (ops->items[i].program.known) ids[count++] = ops->items[i].program;
  }
  const bool ok = hlo_modules_load(profile, ids, count, err);
  free(ids);
  return ok;
}

// Only a TPU's events say what their category is.
static bool categorise(Profile *profile, Ops *ops, Error *err) {
  if (!ops->count || ops->items[0].type) return true;
  if (!ops_load_modules(profile, ops, err)) return false;
  for (Op *op = ops->items; op < ops->items + ops->count; op++) {
    const HloInstruction *instruction = NULL;
    if (!op_instruction(profile, op, &instruction, err)) return false;
    if (instruction) op->category = hlo_category(instruction);
  }
  return true;
}

static bool build(Profile *profile, void *fact, Error *err) {
  Activity *activity = fact;
  Drafts drafts = {0};
  const bool ok = read_accelerators(profile, &drafts, err) &&
                  (any_events(&drafts) || read_cpus(profile, &drafts, &activity->arena, err)) &&
                  merge(&drafts, activity, err) && categorise(profile, &activity->ops, err);
  for (size_t i = 0; i < drafts.count; i++) {
    device_free(&drafts.items[i].device);
    op_set_free(&drafts.items[i].ops);
  }
  array_free(&drafts);
  return ok;
}

static void destroy(void *fact) {
  Activity *activity = fact;
  for (size_t i = 0; i < activity->devices.count; i++) device_free(&activity->devices.items[i]);
  array_free(&activity->devices);
  array_free(&activity->ops);
  arena_free(&activity->arena);
}

static const FactKind activity_fact = {sizeof(Activity), build, destroy};

const Activity *activity_of(Profile *profile, Error *err) {
  return fact_get(profile, &activity_fact, err);
}

void device_walk_start(DeviceWalk *walk, const ActiveDevice *device, Error *err) {
  *walk = (DeviceWalk){.device = device, .err = err};
  if (device->op_line) op_line_start(walk);
}

bool device_walk_next(DeviceWalk *walk) {
  if (walk->device->op_line) return op_line_next(walk);
  if (walk->position == walk->device->events.count) return false;
  if (walk->position % 4096 == 0 && !interrupt_check(walk->err)) {
    walk->failed = true;
    return false;
  }
  walk->event = walk->device->events.items[walk->position++];
  return true;
}

bool device_walk_finish(DeviceWalk *walk) { return scan_finish(&walk->scan) && !walk->failed; }

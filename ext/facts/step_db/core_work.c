#include "facts/step_db/core_work.h"

#include "facts/op_metrics/tpu_events.h"
#include "facts/step_db/tpu_ops.h"

typedef struct Walk {
  CoreWork *work;
  const TpuOpKind *kinds;
  GroupWork *recent;
} Walk;

static GroupWork *find_group(const CoreWork *work, int64_t group) {
  const uint32_t index = int_map_get(&work->by_group, (uint64_t)group);
  return index == NO_INDEX ? NULL : &work->groups.items[index];
}

// NULL when out of memory.
static GroupWork *find_or_add_group(CoreWork *work, int64_t group) {
  GroupWork *found = find_group(work, group);
  if (found) return found;
  const bool added = int_map_put(&work->by_group, (uint64_t)group, (uint32_t)work->groups.count) &&
                     array_push(&work->groups, (GroupWork){.group = group});
  return added ? array_last(&work->groups) : NULL;
}

static bool add_markers(CoreWork *work, const StepEvents *markers) {
  for (size_t i = 0; i < markers->count; i++) {
    const StepEvent *marker = &markers->items[i];
    if (marker->group == NO_GROUP) continue;
    GroupWork *group = find_or_add_group(work, marker->group);
    if (!group) return false;
    marker_offer(&group->marker, marker->device_start_ps, marker->device_duration_ps);
  }
  return true;
}

static void forget_ops(void *context) {
  const CoreWork *work = ((Walk *)context)->work;
  for (size_t i = 0; i < work->groups.count; i++) {
    memset(work->groups.items[i].self_ps, 0, sizeof work->groups.items[i].self_ps);
  }
}

static bool add_events(void *context, const TpuEvent *events, size_t count, Error *err) {
  (void)err;
  Walk *walk = context;
  for (const TpuEvent *event = events; event < events + count; event++) {
    if (!walk->recent || walk->recent->group != event->group) {
      walk->recent = find_group(walk->work, event->group);
    }
    if (!walk->recent) continue;
    const TpuOpKind *kind = &walk->kinds[event->type];
    walk->recent->has_ops = true;
    if (kind->is_op) walk->recent->self_ps[kind->activity] += event->self_ps;
  }
  return true;
}

static bool add_ops(CoreWork *work, const Line *line, const Groups *groups, Error *err) {
  TpuOpKind *kinds = tpu_op_kinds(line->plane, err);
  Walk walk = {.work = work, .kinds = kinds};
  const TpuVisitor visitor = {
      .context = &walk, .visit = add_events, .start = forget_ops, .groups = groups};
  const bool ok = kinds && tpu_events_visit(line, &visitor, err);
  free(kinds);
  return ok;
}

const GroupWork *core_work_step(const CoreWork *work, const Plane *plane, int64_t group) {
  const GroupWork *found = find_group(work, group);
  return found && (found->has_ops || plane->kind == PLANE_SPARSE_CORE) ? found : NULL;
}

bool core_work_read(CoreWork *work, const Plane *plane, const Groups *groups, Error *err) {
  const bool is_sparse = plane->kind == PLANE_SPARSE_CORE;
  const Line *ops = plane_line(plane, is_sparse ? "Sparse Core Ops" : "XLA Ops");
  if (!add_markers(work, plane_steps(groups, plane))) return fail_no_memory(err);
  if (ops && !add_ops(work, ops, groups, err)) return false;
  for (size_t i = 0; i < work->groups.count; i++) {
    work->step_count += is_sparse || work->groups.items[i].has_ops;
  }
  return !is_sparse || (busy_add_core(&work->busy, plane, err) && busy_seal(&work->busy, err));
}

void core_work_free(CoreWork *work) {
  array_free(&work->groups);
  int_map_free(&work->by_group);
  busy_free(&work->busy);
}

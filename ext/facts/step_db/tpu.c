// TPU steps: the groups that all cores have marked and run, each with the longest of their markers.
#include "base/interrupt.h"
#include "base/parallel.h"
#include "facts/op_metrics/op_metrics.h"
#include "facts/step_db/core_work.h"
#include "facts/step_db/sources.h"
#include "facts/step_db/tpu_ops.h"

typedef struct Core {
  const Plane *plane;
  CoreWork work;
} Core;

typedef struct Pod {
  const Groups *groups;
  ARRAY(Core) cores;
  Drafts host;  // Empty unless the host's input time is wanted.
} Pod;

static bool read_core(void *context, size_t index, Error *err) {
  const Pod *pod = context;
  Core *core = &pod->cores.items[index];
  return core_work_read(&core->work, core->plane, pod->groups, err);
}

static int64_t total_ps(const int64_t *activity_ps) {
  int64_t total = 0;
  for (size_t i = 0; i < CORE_IDLE; i++) total += activity_ps[i];
  return total;
}

// Everything but exchanges with the host and net waits for a SparseCoreV0. XProf's quirk: if that
// outlasts the step's marker, the core has computed nothing.
static int64_t shown_compute_ps(const int64_t *ps, int64_t duration_ps) {
  const int64_t work_ps = total_ps(ps) - ps[CORE_INFEED] - ps[CORE_OUTFEED] - ps[CORE_HOST_SEND] -
                          ps[CORE_HOST_RECV] - max_int(0, ps[CORE_V0_INFEED] - ps[CORE_V0_OUTFEED]);
  return work_ps > duration_ps ? 0 : work_ps;
}

// A TensorCore's ops are not clipped to the marker, so they may leave no idle time.
// A SparseCore is idle unless it is busy or feeding.
static CoreStep core_step(const Core *core, const GroupWork *work, const Step *step) {
  CoreStep part = {.group = step->group,
                   .core_id = core->plane->file_id,
                   .is_sparse = core->plane->kind == PLANE_SPARSE_CORE,
                   .start_ps = step->start_ps,
                   .duration_ps = step->duration_ps,
                   .busy_ps = NO_INT};
  if (work) memcpy(part.activity_ps, work->self_ps, sizeof part.activity_ps);
  int64_t occupied_ps = total_ps(part.activity_ps);
  if (part.is_sparse) {
    if (work) {
      part.start_ps = work->marker.start_ps;
      part.duration_ps = work->marker.duration_ps;
    }
    const Stretch span = {part.start_ps, part.start_ps + part.duration_ps};
    part.busy_ps = stretches_within(&core->work.busy.certain, span);
    occupied_ps = part.busy_ps + part.activity_ps[CORE_INFEED] + part.activity_ps[CORE_OUTFEED];
  }
  part.activity_ps[CORE_IDLE] = max_int(0, part.duration_ps - occupied_ps);
  part.shown_compute_ps =
      part.is_sparse ? NO_INT : shown_compute_ps(part.activity_ps, part.duration_ps);
  return part;
}

// Where no op waits for input, XProf takes the host's time on input out of the TensorCores' idle
// time, in the proportion that it has to the step's idle time as the step table shows it.
static void blame_idle_on_input(CoreStep *parts, size_t count, int64_t input_ps) {
  int64_t most_spare_ps = 0;
  double outfeed_ps = 0;
  double cores = 0;
  for (const CoreStep *part = parts; part < parts + count; part++) {
    if (part->is_sparse) continue;
    most_spare_ps = max_int(most_spare_ps, part->duration_ps - part->shown_compute_ps);
    outfeed_ps += (double)part->activity_ps[CORE_OUTFEED];
    cores++;
  }
  const double idle_ps = cores > 0 ? (double)most_spare_ps - outfeed_ps / cores : 0;
  if (idle_ps <= 0) return;
  const double share = fmin(1, (double)input_ps / idle_ps);
  for (CoreStep *part = parts; part < parts + count; part++) {
    if (part->is_sparse) continue;
    part->activity_ps[CORE_INFEED] = saturate_to_int(share * (double)part->activity_ps[CORE_IDLE]);
    part->activity_ps[CORE_IDLE] -= part->activity_ps[CORE_INFEED];
  }
}

// A SparseCore that ran, but marks no steps, stays: it takes those of the TensorCores.
static void drop_unused_cores(Pod *pod) {
  size_t kept = 0;
  for (size_t i = 0; i < pod->cores.count; i++) {
    Core *core = &pod->cores.items[i];
    if (core->work.step_count || core->work.busy.certain.list.count) {
      pod->cores.items[kept++] = *core;
    } else {
      core_work_free(&core->work);
    }
  }
  pod->cores.count = kept;
}

// False if a core that has steps lacks this one.
static bool find_longest_marker(const Pod *pod, int64_t group, Marker *longest) {
  for (const Core *core = pod->cores.items; core < pod->cores.items + pod->cores.count; core++) {
    if (!core->work.step_count) continue;
    const GroupWork *work = core_work_step(&core->work, core->plane, group);
    if (!work) return false;
    marker_offer(longest, work->marker.start_ps, work->marker.duration_ps);
  }
  return true;
}

static bool add_cores(const Pod *pod, Step *step, StepDb *db) {
  const size_t first = db->cores.count;
  for (const Core *core = pod->cores.items; core < pod->cores.items + pod->cores.count; core++) {
    const GroupWork *work = core_work_step(&core->work, core->plane, step->group);
    if (!array_push(&db->cores, core_step(core, work, step))) return false;
    step->tensor_cores += core->plane->kind == PLANE_TPU;
  }
  const Draft *host = drafts_find(&pod->host, step->group);
  if (host && host->input_ps > 0 && db->cores.count > first) {
    blame_idle_on_input(&db->cores.items[first], db->cores.count - first, host->input_ps);
  }
  return true;
}

// The steps are those that every core has, of the cores that have any.
static bool add_steps(Pod *pod, const Core *any, StepDb *db, Error *err) {
  for (size_t i = 0; i < any->work.groups.count; i++) {
    const int64_t group = any->work.groups.items[i].group;
    Marker marker = {0};
    if (!find_longest_marker(pod, group, &marker)) continue;
    const Step step = {
        .group = group, .start_ps = marker.start_ps, .duration_ps = marker.duration_ps};
    if (!array_push(&db->steps, step)) return fail_no_memory(err);
  }
  array_sort(&db->steps, compare_step_groups);
  for (size_t i = 0; i < db->steps.count; i++) {
    Step *step = &db->steps.items[i];
    step->position = (uint32_t)i;
    if (step->duration_ps && !add_cores(pod, step, db)) return fail_no_memory(err);
    if (!interrupt_check(err)) return false;
  }
  return true;
}

// The host's input time matters only if no op, in a step or not, waits for input itself.
static bool read_host_input(Pod *pod, Profile *profile, StepDb *db, Error *err) {
  if (!host_may_feed_input(profile)) return true;
  const OpMetrics *metrics = op_metrics_of(profile, err);
  if (!metrics) return false;
  for (size_t i = 0; i < metrics->records.count; i++) {
    const OpRecord *op = &metrics->records.items[i];
    const bool waits =
        text_is(op->category, "infeed") || text_is(op->category, "sparsecorev0 infeed");
    if (waits && op->parent == NO_INDEX) return true;
  }
  return draft_host_steps(profile, pod->groups, &pod->host, &db->arena, err);
}

static bool build(Pod *pod, Profile *profile, StepDb *db, Error *err) {
  bool has_markers = false;
  for (const Plane *plane = profile->planes; plane < profile->planes + profile->plane_count;
       plane++) {
    if (!is_tpu_core(plane)) continue;
    has_markers |= plane_steps(pod->groups, plane)->count > 0;
    if (!array_push(&pod->cores, (Core){.plane = plane})) return fail_no_memory(err);
  }
  if (!has_markers) return true;
  if (!parallel_for(pod->cores.count, read_core, pod, err)) return false;
  drop_unused_cores(pod);

  const Core *with_steps = NULL;
  for (const Core *core = pod->cores.items; core < pod->cores.items + pod->cores.count; core++) {
    if (core->work.step_count) with_steps = core;
  }
  return !with_steps ||
         (read_host_input(pod, profile, db, err) && add_steps(pod, with_steps, db, err));
}

bool add_tpu_steps(Profile *profile, const Groups *groups, StepDb *db, Error *err) {
  Pod pod = {.groups = groups};
  const bool ok = build(&pod, profile, db, err);
  for (size_t i = 0; i < pod.cores.count; i++) core_work_free(&pod.cores.items[i].work);
  array_free(&pod.cores);
  drafts_free(&pod.host);
  return ok;
}

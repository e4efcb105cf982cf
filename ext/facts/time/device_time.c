#include "facts/time/device_time.h"

#include "base/parallel.h"
#include "facts/time/executions.h"
#include "facts/timeline/order.h"
#include "xspace/fact.h"

// A TPU logs a tick or two of its clock between most ops.
enum { TICKS_PS = 10 * 1000 };

// Reads the spans of one of a TPU's other lines, keeping pace with its ops.
typedef struct SideLine {
  SortedScan sorted;
  bool has_event;
} SideLine;

static void side_line_next(SideLine *side) { side->has_event = sorted_scan_next(&side->sorted); }

static bool side_line_start(SideLine *side, const Line *line, Error *err) {
  if (!line) return true;
  if (!sorted_scan_start(&side->sorted, line, NULL, err)) return false;
  side_line_next(side);
  return true;
}

// The next event, if it starts by that time on the host's axis.
static const Event *side_line_due(const SideLine *side, int64_t time_ps) {
  const Event *event = &side->sorted.scan.event;
  return side->has_event && event->start_ps <= time_ps ? event : NULL;
}

typedef struct Pass {
  const Plane *plane;
  const OpRole *roles;
  DeviceTime *out;
  Occupancy occupancy;
  uint8_t *kernel_kinds;  // By event type: 1 + its WorkKind, or 0 until it is needed.
  IntMap open_runs;       // From an op to its latest run.
  SideLine waits;
  SideLine modules;
  int64_t lead_ps;      // Of the device's clock over the host's, at the latest event.
  int64_t barrier_ps;   // Not yet credited to a collective.
  int64_t run_id;       // Of the latest event.
  bool same_execution;  // No other execution of a program began since the latest work.
  size_t steps_begun;
  Gap ticks;  // Those of the current step, not yet listed.
} Pass;

static bool list_ticks(Pass *pass) {
  return pass->ticks.count == 0 || array_push(&pass->out->gaps, pass->ticks);
}

static bool add_ticks(Pass *pass, Gap gap) {
  if (pass->ticks.count > 0 && pass->ticks.step == gap.step) {
    pass->ticks.duration_ps += gap.duration_ps;
    pass->ticks.count++;
    return true;
  }
  if (!list_ticks(pass)) return false;
  pass->ticks = gap;
  pass->ticks.within_program = true;
  return true;
}

static bool add_gap(Pass *pass, int64_t end_ps, int64_t correlation_id) {
  DeviceTime *out = pass->out;
  const int64_t start_ps = pass->occupancy.end_ps;
  Gap gap = {.start_ps = start_ps - pass->lead_ps,
             .duration_ps = end_ps - start_ps,
             .count = 1,
             .correlation_id = correlation_id,
             .within_program = pass->same_execution};
  gap.step = step_near(out->steps, start_ps + gap.duration_ps / 2, &pass->steps_begun);
  const bool on_tpu = pass->plane->kind == PLANE_TPU || pass->plane->kind == PLANE_SPARSE_CORE;
  return on_tpu && gap.duration_ps < TICKS_PS ? add_ticks(pass, gap) : array_push(&out->gaps, gap);
}

static bool add_work(Pass *pass, WorkKind kind, int64_t start_ps, int64_t duration_ps,
                     int64_t correlation_id) {
  if (!pass->occupancy.started) {
    pass->out->start_ps = start_ps - pass->lead_ps;
  } else if (start_ps > pass->occupancy.end_ps && !add_gap(pass, start_ps, correlation_id)) {
    return false;
  }
  pass->same_execution = pass->modules.sorted.scan.line != NULL;
  return occupancy_add(&pass->occupancy, kind, start_ps, start_ps + duration_ps);
}

// A TPU waits for its peers at a barrier, which is no op.
static bool add_barriers(Pass *pass, int64_t host_time_ps) {
  for (const Event *wait = NULL; (wait = side_line_due(&pass->waits, host_time_ps));) {
    if (text_starts_with(pass->plane->types[wait->type].name, "barrier")) {
      pass->barrier_ps += wait->duration_ps;
      if (!add_work(pass, WORK_COMMUNICATION, wait->start_ps + pass->lead_ps, wait->duration_ps,
                    NO_INT)) {
        return false;
      }
    }
    side_line_next(&pass->waits);
  }
  return true;
}

static void follow_executions(Pass *pass, const DeviceEvent *event) {
  for (; side_line_due(&pass->modules, event->host_start_ps); side_line_next(&pass->modules)) {
    pass->same_execution = false;
  }
  if (pass->plane->kind == PLANE_HOST) {
    pass->same_execution = event->run_id != NO_INT && event->run_id == pass->run_id;
    pass->run_id = event->run_id;
  }
}

static WorkKind kind_of(Pass *pass, const DeviceEvent *event) {
  const OpRole *role = &pass->roles[event->op];
  if (role->kind != WORK_COMPUTE) return role->kind;
  if (event->is_transfer) return WORK_MEMCPY;
  if (event->has_children) return WORK_CONTROL;
  if (!role->opaque || pass->plane->kind != PLANE_GPU) return WORK_COMPUTE;
  uint8_t *cached = &pass->kernel_kinds[event->type];
  if (!*cached) *cached = (uint8_t)(1 + kernel_work_kind(pass->plane->types[event->type].name));
  return (WorkKind)(*cached - 1);
}

static bool add_collective(Pass *pass, const DeviceEvent *event) {
  const OpRole *role = &pass->roles[event->op];
  const int64_t end_ps = event->start_ps + event->duration_ps;
  const bool is_done = role->start_op != NO_INDEX;
  if (is_done || (role->message.kind && !event->starts_execution)) {
    const uint32_t open = int_map_get(&pass->open_runs, is_done ? role->start_op : event->op);
    if (open == NO_INDEX) return true;  // It began before the capture.
    CollectiveRun *run = &pass->out->collectives.items[open];
    run->end_ps = max_int(run->end_ps, end_ps);
    return true;
  }
  const bool awaits_done = role->has_done && pass->plane->kind != PLANE_GPU;
  CollectiveRun run = {event->op, role->message.kind, event->start_ps,
                       awaits_done ? NO_INT : end_ps, .barrier_ps = pass->barrier_ps};
  if (!run.kind) run.kind = kernel_collective_kind(pass->plane->types[event->type].name);
  pass->barrier_ps = 0;
  return int_map_put(&pass->open_runs, event->op, (uint32_t)pass->out->collectives.count) &&
         array_push(&pass->out->collectives, run);
}

static bool add_event(Pass *pass, const DeviceEvent *event) {
  const WorkKind kind = kind_of(pass, event);
  if (kind == WORK_NONE) return true;
  pass->lead_ps = event->start_ps - event->host_start_ps;
  follow_executions(pass, event);
  const int64_t correlation_id = pass->plane->kind == PLANE_GPU ? event->run_id : NO_INT;
  return add_barriers(pass, event->host_start_ps) &&
         add_work(pass, kind, event->start_ps, event->duration_ps, correlation_id) &&
         ((kind != WORK_COMMUNICATION && !pass->roles[event->op].message.kind) ||
          add_collective(pass, event));
}

static bool walk_device(Pass *pass, const ActiveDevice *device, Error *err) {
  bool ok =
      side_line_start(&pass->modules, module_line(pass->plane), err) &&
      side_line_start(
          &pass->waits,
          pass->plane->kind == PLANE_TPU ? plane_line(pass->plane, "XLA TraceMe") : NULL, err);
  DeviceWalk walk;
  device_walk_start(&walk, device, err);
  while (ok && device_walk_next(&walk)) ok = add_event(pass, &walk.event) || fail_no_memory(err);
  ok = device_walk_finish(&walk) && ok;
  ok = ok &&
       ((add_barriers(pass, INT64_MAX) && list_ticks(pass) && occupancy_close(&pass->occupancy)) ||
        fail_no_memory(err));
  ok = sorted_scan_finish(&pass->waits.sorted) && ok;
  return sorted_scan_finish(&pass->modules.sorted) && ok;
}

static void measure(const Occupancy *occupancy, DeviceTime *out, StepTime *step_times) {
  out->split = occupancy->total;
  out->comm_ps = occupancy->covered_ps[WORK_COMMUNICATION];
  out->memcpy_ps = occupancy->covered_ps[WORK_MEMCPY];
  for (size_t i = 0; i < out->steps.count; i++) {
    const DeviceStep *step = &out->steps.items[i];
    step_times[i] = (StepTime){out->device, step->number, step->start_ps,
                               occupancy_between(occupancy, step->device_start_ps, step_end(step))};
  }
  size_t finished = 0;
  for (size_t i = 0; i < out->collectives.count; i++) {
    CollectiveRun run = out->collectives.items[i];
    if (run.end_ps == NO_INT) continue;
    run.exposed_ps = run.end_ps - run.start_ps -
                     occupancy_between(occupancy, run.start_ps, run.end_ps).compute_ps;
    out->collectives.items[finished++] = run;
  }
  out->collectives.count = finished;
}

typedef struct Job {
  DeviceTimes *times;
  const DeviceSteps *steps;
} Job;

static bool time_device(void *context, size_t index, Error *err) {
  const Job *job = context;
  const ActiveDevice *device = &job->times->activity->devices.items[index];
  DeviceTime *out = &job->times->devices.items[index];
  *out = (DeviceTime){.device = device->name, .steps = job->steps->by_device[index]};
  Pass pass = {.plane = device->plane,
               .roles = job->times->roles,
               .out = out,
               .kernel_kinds = alloc_zeroed(device->plane->type_count, 1),
               .run_id = NO_INT};
  const bool ok = pass.kernel_kinds ? walk_device(&pass, device, err) : fail_no_memory(err);
  if (ok) {
    StepTime *step_times = job->times->steps.items;
    if (out->steps.count > 0) step_times += out->steps.items - job->steps->all.items;
    measure(&pass.occupancy, out, step_times);
  }
  occupancy_free(&pass.occupancy);
  int_map_free(&pass.open_runs);
  free(pass.kernel_kinds);
  return ok;
}

static bool build(Profile *profile, void *fact, Error *err) {
  DeviceTimes *times = fact;
  times->activity = activity_of(profile, err);
  if (!times->activity) return false;
  const size_t device_count = times->activity->devices.count;
  if (device_count == 0) return true;

  Job job = {times, device_steps_of(profile, err)};
  if (!job.steps) return false;
  times->roles = op_roles(profile, times->activity, err);
  if (!times->roles) return false;
  times->devices.items = alloc_zeroed(device_count, sizeof(DeviceTime));
  times->steps.items = alloc_zeroed(job.steps->all.count, sizeof(StepTime));
  if (!times->devices.items || !times->steps.items) return fail_no_memory(err);
  times->devices.count = device_count;
  times->steps.count = job.steps->all.count;
  return parallel_for(device_count, time_device, &job, err);
}

static void destroy(void *fact) {
  DeviceTimes *times = fact;
  for (size_t i = 0; i < times->devices.count; i++) {
    array_free(&times->devices.items[i].gaps);
    array_free(&times->devices.items[i].collectives);
  }
  array_free(&times->devices);
  array_free(&times->steps);
  free(times->roles);
}

const DeviceTimes *device_times_of(Profile *profile, Error *err) {
  static const FactKind kind = {sizeof(DeviceTimes), build, destroy};
  return fact_get(profile, &kind, err);
}

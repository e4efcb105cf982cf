#include "facts/time/step_markers.h"

#include "facts/time/executions.h"
#include "facts/time/step_inference.h"
#include "facts/time/step_lines.h"
#include "facts/timeline/launches.h"

static bool read_markers(const Plane *plane, StepList *out, Error *err) {
  static const char *const names[] = {"step_num"};
  StatPicker picker = {0};
  Scan scan = {0};
  bool ok = stat_picker_init(&picker, plane, names, COUNT_OF(names), err);
  for (size_t i = 0; ok && !scan.failed && picker.known && i < plane->line_count; i++) {
    if (line_is_derived(&plane->lines[i])) continue;
    scan_line(&scan, &plane->lines[i], &picker, err);
    while (ok && scan_next(&scan)) {
      if (!stat_is_integer(&scan.stats[0]) || scan.event.occurrences != NO_INT) continue;
      const DeviceStep marker = {.number = scan.stats[0].integer,
                                 .name = plane->types[scan.event.type].name,
                                 .start_ps = scan.event.start_ps,
                                 .device_start_ps = scan.event.start_ps,
                                 .duration_ps = scan.event.duration_ps};
      ok = array_push(out, marker) || fail_no_memory(err);
    }
  }
  ok = scan_finish(&scan) && ok;
  stat_picker_free(&picker);
  return ok;
}

// Several threads, or nested annotations, may mark the same step.
static void merge_repeated(StepList *markers) {
  size_t kept = 0;
  for (size_t i = 0; i < markers->count; i++) {
    const DeviceStep marker = markers->items[i];
    DeviceStep *last = kept > 0 ? &markers->items[kept - 1] : NULL;
    if (last && last->number == marker.number && marker.start_ps < step_end(last)) {
      step_extend(last, step_end(&marker));
    } else {
      markers->items[kept++] = marker;
    }
  }
  markers->count = kept;
}

bool host_markers(Profile *profile, StepList *out, Error *err) {
  if (!planes_load(profile, PLANES_OF(PLANE_HOST), err)) return false;
  for (size_t i = 0; i < profile->plane_count; i++) {
    const Plane *plane = &profile->planes[i];
    if (plane->kind == PLANE_HOST && !read_markers(plane, out, err)) return false;
  }
  steps_sort(out);
  merge_repeated(out);
  return true;
}

// On a CPU a step is its marker. But a loop that never waits for its results marks only the
// dispatch: if each marker has one execution of the main program, the step lasts until that ends.
static bool cpu_steps(const Activity *activity, const ActiveDevice *device, StepRange markers,
                      StepList *out, Error *err) {
  Executions executions = {0};
  StepList inferred = {0};
  bool ok = executions_find(activity, device, &executions, err) &&
            infer_work(&executions, &inferred, err);
  const bool paired = inferred.count == markers.count;
  for (size_t i = 0; ok && i < markers.count; i++) {
    DeviceStep step = markers.items[i];
    if (paired && inferred.items[i].name.size > 0) {
      const int64_t end_ps = max_int(step_end(&step), step_end(&inferred.items[i]));
      if (i > 0) step.start_ps = max_int(step.start_ps, min_int(step_end(array_last(out)), end_ps));
      step.device_start_ps = step.start_ps;
      step.duration_ps = end_ps - step.start_ps;
    }
    ok = array_push(out, step) || fail_no_memory(err);
  }
  array_free(&executions);
  array_free(&inferred);
  return ok;
}

// Adds `step` under this key, or extends the one that has the key already.
static bool cover(StepList *steps, IntMap *by_key, uint64_t key, DeviceStep step) {
  const uint32_t index = int_map_get(by_key, key);
  if (index == NO_INDEX) {
    return int_map_put(by_key, key, (uint32_t)steps->count) && array_push(steps, step);
  }
  step_extend(&steps->items[index], step_end(&step));
  return true;
}

// The marker that led to a launch: by the links between threads, or else by the time of the call.
static const DeviceStep *marker_of_launch(const Groups *groups, StepRange markers,
                                          const Launch *launch) {
  const Event call = {.offset = launch->offset,
                      .index = launch->index,
                      .type = launch->type,
                      .start_ps = launch->start_ps,
                      .duration_ps = launch->duration_ps,
                      .occurrences = NO_INT};
  GroupCursor cursor = group_cursor(groups, launch->line);
  const int64_t id = event_group(&cursor, &call, &(Stat){0});
  const bool linked = id >= 0 && (uint64_t)id < groups->list.count;
  const DeviceStep *marker = linked ? step_at(markers, groups->list.items[id].start_ps) : NULL;
  return marker ? marker : step_at(markers, launch->start_ps);
}

// On a GPU a step runs from the first to the last of the events that its marker launched.
static bool launched_steps(const Groups *groups, const Launches *launches,
                           const ActiveDevice *device, StepRange markers, StepList *out,
                           Error *err) {
  IntMap by_marker = {0};
  bool ok = true;
  DeviceWalk walk;
  device_walk_start(&walk, device, err);
  while (ok && device_walk_next(&walk)) {
    const DeviceEvent *event = &walk.event;
    const Launch *launch = event->run_id == NO_INT ? NULL : launch_of(launches, event->run_id);
    const DeviceStep *marker = launch ? marker_of_launch(groups, markers, launch) : NULL;
    if (launches->count == 0) marker = step_at(markers, event->start_ps);
    if (!marker) continue;
    DeviceStep step = *marker;
    step.start_ps = step.device_start_ps = event->start_ps;
    step.duration_ps = event->duration_ps;
    ok = cover(out, &by_marker, (uint64_t)(marker - markers.items), step) || fail_no_memory(err);
  }
  int_map_free(&by_marker);
  return device_walk_finish(&walk) && ok;
}

// TensorFlow's runtime marks the calls of its functions and the iterations of its loops.
static bool grouped_steps(const Groups *groups, const Plane *plane, StepList *out, Error *err) {
  const StepEvents *stretches = plane_steps(groups, plane);
  IntMap by_group = {0};
  bool ok = true;
  for (size_t i = 0; ok && i < stretches->count; i++) {
    const StepEvent *stretch = &stretches->items[i];
    const DeviceStep step = {.number = (int64_t)out->count,
                             .name = group_name(groups, stretch->group),
                             .start_ps = stretch->start_ps,
                             .device_start_ps = stretch->start_ps,
                             .duration_ps = stretch->duration_ps};
    ok = cover(out, &by_group, (uint64_t)stretch->group, step) || fail_no_memory(err);
  }
  int_map_free(&by_group);
  return ok;
}

static bool host_has_roots(const Profile *profile) {
  const Plane *host = profile_plane(profile, "/host:CPU");
  return host && (plane_has_stat_name(host, "_r") || plane_has_stat_name(host, "iter_num"));
}

static bool accelerator_steps(Profile *profile, const ActiveDevice *device, StepRange markers,
                              StepList *out, Error *err) {
  const Plane *plane = device->plane;
  const Line *steps = step_line(plane);
  const Line *modules = module_line(plane);
  // Grouping reads every host event, so first see whether it can yield anything.
  const bool may_have_roots = markers.count > 0 || host_has_roots(profile);
  if (!steps && (!may_have_roots || (plane->kind != PLANE_GPU && !modules))) return true;

  const Groups *groups = groups_of(profile, err);
  if (!groups) return false;
  if (steps) return steps_on_line(groups, steps, out, err);
  if (modules) return annotated_modules(groups, modules, out, err);
  if (markers.count == 0) return grouped_steps(groups, plane, out, err);
  const Launches *launches = launches_of(profile, err);
  return launches && launched_steps(groups, launches, device, markers, out, err);
}

bool marked_steps(Profile *profile, const Activity *activity, const ActiveDevice *device,
                  StepRange markers, StepList *out, Error *err) {
  if (device->plane->kind == PLANE_HOST) {
    return markers.count == 0 || cpu_steps(activity, device, markers, out, err);
  }
  if (!accelerator_steps(profile, device, markers, out, err)) return false;
  steps_sort(out);
  return true;
}

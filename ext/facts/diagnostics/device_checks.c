#include "facts/diagnostics/checks.h"
#include "facts/time/steps.h"

static bool is_accelerator(const Plane *plane) {
  return plane->kind == PLANE_GPU || plane->kind == PLANE_TPU;
}

static bool used_an_accelerator(const Activity *activity) {
  return activity->devices.count && activity->devices.items[0].plane->kind != PLANE_HOST;
}

static bool is_launch_call(Text name) {
  static const char *const prefixes[] = {"cuLaunch",
                                         "cudaLaunch",
                                         "cuGraphLaunch",
                                         "cudaGraphLaunch",
                                         "hipLaunch",
                                         "hipModuleLaunch",
                                         "hipExtModuleLaunch",
                                         "hipGraphLaunch",
                                         "tpu::System::Execute",
                                         "TpuExecute",
                                         "TPUExecute",
                                         "TpuLoadedExecutable",
                                         "DoEnqueueProgram",
                                         "GpuExecutable::Execute"};
  for (size_t i = 0; i < COUNT_OF(prefixes); i++) {
    if (text_starts_with(name, prefixes[i])) return true;
  }
  return false;
}

// If a GPU plugin's profiler fails to start, all that remains is JAX's calls into that plugin.
static bool called_gpu_plugin(Profile *profile, bool *called, Error *err) {
  Plane *metadata = profile_plane(profile, "/host:metadata");
  const Plane *host = profile_plane(profile, "/host:CPU");
  for (size_t i = 0; metadata && host && i < host->type_count; i++) {
    if (!text_is(host->types[i].name, "PjRtCApiLoadedExecutable::Execute")) continue;
    if (!plane_load_names(metadata, err)) return false;
    *called |= plane_has_stat_name(metadata, "gpu_version");
    break;
  }
  return true;
}

static bool find_launches(Profile *profile, bool *launched, Error *err) {
  if (!planes_load(profile, PLANES_OF(PLANE_HOST), err)) return false;
  for (size_t i = 0; i < profile->plane_count; i++) {
    const Plane *plane = &profile->planes[i];
    if (plane->kind != PLANE_HOST) continue;
    *launched |= plane_has_stat_name(plane, "correlation_id");
    for (size_t j = 0; j < plane->type_count; j++)
      *launched |= is_launch_call(plane->types[j].name);
  }
  return *launched || called_gpu_plugin(profile, launched, err);
}

static bool check_device_events(Profile *profile, Report *report, Error *err) {
  static const char advice[] =
      "keep device_tracer_level at 1; run whole steps inside the capture, and wait for them "
      "(block_until_ready) before it stops; on a GPU, check that CUPTI or rocprofiler can be "
      "loaded, and try without advanced_configuration";
  const Activity *activity = activity_of(profile, err);
  if (!activity || used_an_accelerator(activity)) return activity;
  NameList empty = {0};
  for (size_t i = 0; i < profile->plane_count; i++) {
    const Plane *plane = &profile->planes[i];
    if (is_accelerator(plane)) name_list_add(&empty, "%.*s", TEXT_ARGS(plane->name));
  }
  bool launched = false;
  if (empty.count) {
    report_add(report, SEVERITY_WARNING, "no_device_events", advice, "no op was recorded on %s",
               name_list_text(&empty));
  } else if (!find_launches(profile, &launched, err)) {
    return false;
  } else if (launched) {
    report_add(report, SEVERITY_WARNING, "no_device_events", advice,
               "the host launched work on a device, but the file has no device plane");
  }
  return true;
}

static bool check_ops(Profile *profile, Report *report, Error *err) {
  const Activity *activity = activity_of(profile, err);
  if (activity && activity->devices.count == 0 && !profile_has_plane(profile, PLANE_GPU) &&
      !profile_has_plane(profile, PLANE_TPU)) {
    report_add(
        report, SEVERITY_INFO, "no_ops",
        "event_stats sums whatever was recorded; to see ops, run the model inside the capture, "
        "with host_tracer_level 2 or more",
        "the file has no device plane and no op that ran on the CPU");
  }
  return activity;
}

static bool check_unused_devices(Profile *profile, Report *report, Error *err) {
  const Activity *activity = activity_of(profile, err);
  if (!activity || !used_an_accelerator(activity)) return activity;
  bool *used = calloc(profile->plane_count, sizeof *used);
  if (!used) return fail_no_memory(err);
  for (size_t i = 0; i < activity->devices.count; i++) {
    used[activity->devices.items[i].plane - profile->planes] = true;
  }
  NameList unused = {0};
  for (size_t i = 0; i < profile->plane_count; i++) {
    const Plane *plane = &profile->planes[i];
    if (is_accelerator(plane) && !used[i]) name_list_add(&unused, "%.*s", TEXT_ARGS(plane->name));
  }
  free(used);
  if (unused.count) {
    report_add(report, SEVERITY_INFO, "unused_devices",
               "if the job should use them, check its sharding; XProf's tools count them as cores, "
               "and the analysis views leave them out",
               "no op was recorded on %s", name_list_text(&unused));
  }
  return true;
}

static bool check_steps(Profile *profile, Report *report, Error *err) {
  static const char advice[] =
      "wrap each step in jax.profiler.StepTraceAnnotation('train', step_num=i), or in "
      "tf.profiler.experimental.Trace('train', step_num=i, _r=1), and capture several";
  const DeviceSteps *steps = device_steps_of(profile, err);
  if (!steps) return false;
  for (size_t i = 0; i < steps->all.count; i++) {
    if (!steps->all.items[i].inferred) return true;
  }
  if (steps->all.count == 0) {
    report_add(report, SEVERITY_WARNING, "no_steps", advice,
               "the capture has no step markers, and no steps could be inferred");
    return true;
  }
  const DeviceStep *first = &steps->all.items[0];
  size_t count = 0;
  for (size_t i = 0; i < steps->all.count; i++)
    count += text_equal(steps->all.items[i].device, first->device);
  report_add(
      report, SEVERITY_INFO, "no_steps", advice,
      "the capture has no step markers; %zu %s inferred from what repeats on %.*s (see step_stats; "
      "XProf's tools infer none)",
      count, count == 1 ? "step was" : "steps were", TEXT_ARGS(first->device));
  return true;
}

static bool check_command_buffers(Profile *profile, Report *report, Error *err) {
  if (!profile_has_plane(profile, PLANE_GPU)) return true;
  const Activity *activity = activity_of(profile, err);
  if (!activity) return false;
  int64_t all_ps = 0;
  int64_t hidden_ps = 0;
  int64_t matched_ps = 0;
  for (size_t i = 0; i < activity->ops.count; i++) {
    const Op *op = &activity->ops.items[i];
    all_ps += op->totals.self_ps;
    hidden_ps += op->totals.command_buffer_ps;
    if (op->origin == OP_FROM_HLO) matched_ps += op->totals.command_buffer_ps;
  }
  if (hidden_ps > 0) {
    report_add(
        report, matched_ps < hidden_ps ? SEVERITY_WARNING : SEVERITY_INFO, "command_buffers",
        "to have every kernel recorded with its op, capture with "
        "XLA_FLAGS=--xla_gpu_enable_command_buffer= (an empty value); launches then cost more",
        "%d%% of the device time ran in command buffers (CUDA or HIP graphs), which hide the "
        "ops; op_stats has %d%% of it matched to its ops",
        percent_of(hidden_ps, all_ps), percent_of(matched_ps, hidden_ps));
  }
  return true;
}

typedef struct Overlap {
  int64_t kernel_ps;
  int64_t twice_ps;      // By how much the sum exceeds the union.
  int64_t in_stream_ps;  // The same, stream by stream.
} Overlap;

// Gives the part of the event that comes before `*end_ps`, and moves that to the event's end.
static int64_t cover(const DeviceEvent *event, int64_t *end_ps) {
  const int64_t own_end_ps = event->start_ps + event->duration_ps;
  const int64_t covered_until_ps = min_int(*end_ps, own_end_ps);
  *end_ps = max_int(*end_ps, own_end_ps);
  return covered_until_ps > event->start_ps ? covered_until_ps - event->start_ps : 0;
}

static bool measure_overlap(const ActiveDevice *device, Overlap *overlap, Error *err) {
  const size_t streams = device->plane->line_count;
  int64_t *stream_ends_ps = calloc(streams, sizeof *stream_ends_ps);
  if (!stream_ends_ps) return fail_no_memory(err);
  for (size_t i = 0; i < streams; i++) stream_ends_ps[i] = INT64_MIN;
  int64_t end_ps = INT64_MIN;
  DeviceWalk walk;
  for (device_walk_start(&walk, device, err); device_walk_next(&walk);) {
    if (walk.event.is_transfer) continue;
    overlap->kernel_ps += walk.event.duration_ps;
    overlap->twice_ps += cover(&walk.event, &end_ps);
    overlap->in_stream_ps += cover(&walk.event, &stream_ends_ps[walk.event.line]);
  }
  free(stream_ends_ps);
  return device_walk_finish(&walk);
}

static bool check_overlap(Profile *profile, Report *report, Error *err) {
  if (!profile_has_plane(profile, PLANE_GPU)) return true;
  const Activity *activity = activity_of(profile, err);
  if (!activity) return false;
  Overlap overlap = {0};
  for (size_t i = 0; i < activity->devices.count; i++) {
    const ActiveDevice *device = &activity->devices.items[i];
    if (device->plane->kind == PLANE_GPU && !measure_overlap(device, &overlap, err)) return false;
  }
  if (overlap.twice_ps > 0) {
    report_add(
        report, SEVERITY_INFO, "overlapping_kernels",
        "device_breakdown counts each moment once; kernels of one stream overlap under "
        "programmatic dependent launch, and their times then include waiting",
        "up to %d%% of the kernel time overlaps other kernels of the same GPU%s, so sums over "
        "kernels exceed the busy time",
        percent_of(overlap.twice_ps, overlap.kernel_ps),
        overlap.in_stream_ps > 0 ? ", some of it within one stream" : "");
  }
  return true;
}

const Check device_checks[] = {
    {"no_device_events", SEVERITY_WARNING, check_device_events},
    {"no_ops", SEVERITY_INFO, check_ops},
    {"unused_devices", SEVERITY_INFO, check_unused_devices},
    {"no_steps", SEVERITY_WARNING, check_steps},
    {"command_buffers", SEVERITY_WARNING, check_command_buffers},
    {"overlapping_kernels", SEVERITY_INFO, check_overlap},
    {0},
};

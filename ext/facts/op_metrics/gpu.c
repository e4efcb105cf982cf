// GPU op records. XProf counts kernels rather than executions, and charges each kernel the whole
// cost of its instruction. An event that it cannot attribute gets no record, and so reads as idle.
#include "facts/devices.h"
#include "facts/op_metrics/builder.h"
#include "facts/op_metrics/gpu_events.h"

static OpTimes times_of(const GpuEvents *events) {
  return (OpTimes){.occurrences = events->count,
                   .time_ps = events->time_ps,
                   .self_ps = events->time_ps,
                   .min_ps = events->min_ps};
}

static bool hlo_record(OpMetrics *metrics, const GpuEvents *events, const Hardware *hardware,
                       OpRecord *record, Error *err) {
  const HloSpeedups speedups = {hardware->speedup_8_bit, hardware->speedup_4_bit};
  if (!op_record_of_instruction(metrics, events->program, events->instruction, speedups, record,
                                err)) {
    return false;
  }
  OpTimes times = times_of(events);
  times.energy_j = events->energy_j;
  op_record_repeat(record, &times);
  OpCost *cost = &record->cost;
  // Where the model has nothing, the events' own stats stand in.
  if (cost->flops == 0) cost->flops = events->flops;
  if (cost->bytes == 0) cost->bytes = events->bytes;
  if (cost->model_flops == 0) cost->model_flops = events->flops > 0 ? events->flops : cost->flops;
  return true;
}

static bool framework_record(OpMetrics *metrics, const GpuEvents *events, OpRecord *record,
                             Error *err) {
  const FrameworkOp op = framework_op_split(events->tf_op);
  Buffer name = {0};
  buffer_add(&name, op.name);
  buffer_add_char(&name, '/');
  buffer_add(&name, events->name);
  *record = op_record_new((ProgramId){0}, buffer_text(&name));
  record->category = op.type.size ? op.type : TEXT_OF("unknown");
  record->provenance = events->tf_op;
  record->times = times_of(events);
  const bool ok = !name.failed && arena_keep(&metrics->arena, &record->name);
  buffer_free(&name);
  return ok || fail_no_memory(err);
}

static bool add_plane(OpMetrics *metrics, const GpuSums *sums, const Hardware *hardware,
                      Error *err) {
  int64_t op_ps = 0;
  for (size_t i = 0; i < sums->list.count; i++) {
    const GpuEvents *events = &sums->list.items[i];
    if (events->hlo_op.data ? !events->instruction : events->tf_op.size == 0) continue;
    OpRecord record;
    if (events->instruction ? !hlo_record(metrics, events, hardware, &record, err)
                            : !framework_record(metrics, events, &record, err)) {
      return false;
    }
    record.first_line = events->first_line;
    record.first_event = events->first_event;
    if (op_metrics_add(metrics, &record) == NO_INDEX) return fail_no_memory(err);
    op_ps += events->time_ps;
  }
  const int64_t extent_ps = sums->last_offset_ps ? sums->last_offset_ps - sums->first_offset_ps : 0;
  op_metrics_close_device(metrics, op_ps, extent_ps);
  return true;
}

bool add_gpu_ops(OpMetrics *metrics, Profile *profile, Error *err) {
  const GpuPlanes *planes = gpu_planes_of(profile, err);
  const Hardware *hardware = planes ? hardware_of(profile, err) : NULL;
  bool ok = hardware;
  for (size_t i = 0; ok && i < planes->count; i++) {
    ok = add_plane(metrics, &planes->items[i], hardware, err);
  }
  return ok;
}

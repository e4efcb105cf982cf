// XLA:CPU ops. XProf has no records for them, so these follow the true executions, with the texts
// and the cost model that it applies to a GPU's.
#include "facts/activity.h"
#include "facts/op_metrics/builder.h"
#include "hlo/catalog.h"

static bool add_op(OpMetrics *metrics, Profile *profile, const Op *op, Error *err) {
  const HloModule *module = NULL;
  if (!hlo_module_of(profile, op->program, &module, err)) return false;
  const HloInstruction *instruction = module ? hlo_find(module, op->name) : NULL;
  OpRecord record = op_record_new(op->program, op->name);
  if (instruction && !op_record_of_instruction(metrics, op->program, instruction,
                                               (HloSpeedups){1, 1}, &record, err)) {
    return false;
  }
  const OpTimes times = {.occurrences = op->totals.executions,
                         .time_ps = op->totals.total_ps,
                         .self_ps = op->totals.self_ps,
                         .min_ps = op->totals.min_event_ps};
  op_record_repeat(&record, &times);
  *array_last(&metrics->cpu_records) = op_metrics_add(metrics, &record);
  return *array_last(&metrics->cpu_records) != NO_INDEX || fail_no_memory(err);
}

bool add_cpu_ops(OpMetrics *metrics, Profile *profile, Error *err) {
  const Activity *activity = activity_of(profile, err);
  if (!activity) return false;
  int64_t op_ps = 0;
  for (size_t i = 0; i < activity->ops.count; i++) {
    const Op *op = &activity->ops.items[i];
    if (!array_push(&metrics->cpu_records, NO_INDEX)) return fail_no_memory(err);
    if (op->origin != OP_FROM_HLO) continue;
    if (!add_op(metrics, profile, op, err)) return false;
    op_ps += op->totals.self_ps;
  }
  int64_t extent_ps = 0;
  for (size_t i = 0; i < activity->devices.count; i++) {
    extent_ps += activity->devices.items[i].last_end_ps - activity->devices.items[i].first_start_ps;
  }
  if (metrics->records.count) op_metrics_close_device(metrics, op_ps, extent_ps);
  return true;
}

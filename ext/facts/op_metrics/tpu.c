// TPU op records: the cores are measured in parallel, then merged in file order.
#include "base/parallel.h"
#include "facts/op_metrics/builder.h"
#include "facts/op_metrics/sparse_core.h"
#include "facts/op_metrics/tpu_core.h"
#include "facts/op_metrics/tpu_types.h"

typedef ARRAY(TpuCore) TpuCores;
typedef ARRAY(Offloader) Offloaders;

static bool measure(void *cores, size_t index, Error *err) {
  return tpu_core_measure(&((TpuCores *)cores)->items[index], err);
}

static bool add_core(OpMetrics *metrics, const TpuCore *core, Offloaders *offloaders, Error *err) {
  StatPicker picker;
  if (!tpu_type_picker_init(&picker, core->plane, err)) return false;
  bool ok = true;
  int64_t op_ps = 0;
  for (size_t i = 0; ok && i < core->sums.count; i++) {
    const TypeSum *sum = &core->sums.items[i];
    TpuOpType op = tpu_type_describe(&picker, sum->type);
    if (!op.is_op) continue;
    op_record_repeat(&op.record, &sum->times);
    const Offloader offloader = {sum->offload, op_metrics_add(metrics, &op.record)};
    ok = offloader.record != NO_INDEX && (!sum->has_offload || array_push(offloaders, offloader));
    if (ok) metrics->records.items[offloader.record].tensor_cores++;
    op_ps += sum->times.self_ps;
    if (sum->times.time_ps == 0) continue;
    const double scale = (double)sum->times.normalized_ps / (double)sum->times.time_ps;
    metrics->normalized_op_ps += saturate_to_int((double)sum->times.self_ps * scale);
  }
  stat_picker_free(&picker);
  op_metrics_close_device(metrics, op_ps, core->extent_ps);
  return ok || fail_no_memory(err);
}

bool add_tpu_ops(OpMetrics *metrics, Profile *profile, Error *err) {
  TpuCores cores = {0};
  Offloaders offloaders = {0};
  bool ok = planes_load(profile, PLANES_OF(PLANE_TPU), err);
  for (size_t i = 0; ok && i < profile->plane_count; i++) {
    const TpuCore core = {.plane = &profile->planes[i]};
    ok = core.plane->kind != PLANE_TPU || array_push(&cores, core) || fail_no_memory(err);
  }
  ok = ok && parallel_for(cores.count, measure, &cores, err);
  for (size_t i = 0; i < cores.count; i++) {
    ok = ok && add_core(metrics, &cores.items[i], &offloaders, err);
    array_free(&cores.items[i].sums);
  }
  if (ok && offloaders.count) {
    ok = planes_load(profile, PLANES_OF(PLANE_SPARSE_CORE), err) &&
         add_sparse_core_ops(metrics, profile, offloaders.items, offloaders.count, err);
  }
  array_free(&cores);
  array_free(&offloaders);
  return ok;
}

// TPU op records: the cores are measured in parallel, then merged in file order.
#include "base/parallel.h"
#include "base/pipeline.h"
#include "facts/op_metrics/builder.h"
#include "facts/op_metrics/sparse_core.h"
#include "facts/op_metrics/tpu_core.h"
#include "facts/op_metrics/tpu_types.h"

typedef ARRAY(TpuCore) TpuCores;
typedef ARRAY(Offloader) Offloaders;

static bool measure(void *cores, size_t index, Error *err) {
  return tpu_core_measure(&((TpuCores *)cores)->items[index], err);
}

enum { SUMS_PER_PART = 128 };

// Turns a core's sums into records on all threads, and adds those in order.
typedef struct Merger {
  OpMetrics *metrics;
  Offloaders *offloaders;
  const TpuCore *core;
  StatPicker picker;
  int64_t op_ps;
} Merger;

typedef struct Part {
  const TypeSum *sums;
  size_t count;
  TpuOpType ops[SUMS_PER_PART];
} Part;

static bool describe_part(void *context, size_t index, void *slot, Error *err) {
  (void)err;
  const Merger *merger = context;
  Part *part = slot;
  const size_t first = index * SUMS_PER_PART;
  part->sums = merger->core->sums.items + first;
  part->count = (size_t)min_int((int64_t)(merger->core->sums.count - first), SUMS_PER_PART);
  for (size_t i = 0; i < part->count; i++) {
    part->ops[i] = tpu_type_describe(&merger->picker, part->sums[i].type);
    op_record_repeat(&part->ops[i].record, &part->sums[i].times);
  }
  return true;
}

static bool add_op(Merger *merger, const TypeSum *sum, const OpRecord *record) {
  OpMetrics *metrics = merger->metrics;
  const Offloader offloader = {sum->offload, op_metrics_add(metrics, record)};
  if (offloader.record == NO_INDEX) return false;
  metrics->records.items[offloader.record].tensor_cores++;
  merger->op_ps += sum->times.self_ps;
  if (sum->times.time_ps != 0) {
    const double scale = (double)sum->times.normalized_ps / (double)sum->times.time_ps;
    metrics->normalized_op_ps += saturate_to_int((double)sum->times.self_ps * scale);
  }
  return !sum->has_offload || array_push(merger->offloaders, offloader);
}

static bool add_part(void *merger, void *slot, Error *err) {
  const Part *part = slot;
  for (size_t i = 0; i < part->count; i++) {
    if (part->ops[i].is_op && !add_op(merger, &part->sums[i], &part->ops[i].record))
      return fail_no_memory(err);
  }
  return true;
}

static bool add_core(OpMetrics *metrics, const TpuCore *core, Offloaders *offloaders, Error *err) {
  // The cores mostly run the same ops.
  if (metrics->records.count == 0 && !array_reserve(&metrics->records, core->sums.count))
    return fail_no_memory(err);
  Merger merger = {metrics, offloaders, core};
  const size_t parts = (core->sums.count + SUMS_PER_PART - 1) / SUMS_PER_PART;
  const bool ok =
      tpu_type_picker_init(&merger.picker, core->plane, err) &&
      pipeline_run(&(Pipeline){parts, &merger, sizeof(Part), describe_part, add_part}, err);
  stat_picker_free(&merger.picker);
  op_metrics_close_device(metrics, merger.op_ps, core->extent_ps);
  return ok;
}

bool add_tpu_ops(OpMetrics *metrics, Profile *profile, Error *err) {
  TpuCores cores = {0};
  Offloaders offloaders = {0};
  bool ok = true;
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

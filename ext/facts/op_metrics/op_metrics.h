// XProf's device op records for one host, quirks included: what hlo_stats, roofline_model,
// framework_op_stats and op_profile show. facts/activity.h has the true figures.
#pragma once

#include "base/number.h"
#include "facts/framework_op.h"
#include "hlo/module.h"
#include "xspace/programs.h"
#include "xspace/scan.h"

typedef struct OpCost {
  double flops;
  double model_flops;
  double bytes;
  // The breakdown by memory. Without one, XProf takes all of `bytes` for HBM traffic.
  bool has_breakdown;
  double hbm_bytes;
  double cmem_read_bytes;
  double cmem_write_bytes;
  double vmem_read_bytes;
  double vmem_write_bytes;
} OpCost;

void op_cost_add(OpCost *total, const OpCost *cost, double times);

typedef struct OpTimes {
  int64_t occurrences;  // On a GPU: kernels, not executions.
  int64_t time_ps;
  int64_t self_ps;
  int64_t min_ps;
  int64_t normalized_ps;
  int64_t dma_stall_ps;
  double energy_j;
} OpTimes;

static inline void op_times_add(OpTimes *total, const OpTimes *times) {
  total->min_ps = total->occurrences ? min_int(total->min_ps, times->min_ps) : times->min_ps;
  total->occurrences += times->occurrences;
  total->time_ps += times->time_ps;
  total->self_ps += times->self_ps;
  total->normalized_ps += times->normalized_ps;
  total->dma_stall_ps += times->dma_stall_ps;
  total->energy_j += times->energy_j;
}

// Identified by its parent, program and name. Quantities are totals over events and devices.
typedef struct OpRecord {
  uint32_t index;     // In `records`.
  uint32_t parent;    // Of a SparseCore op: the TensorCore op that launched it. Else NO_INDEX.
  ProgramId program;  // 0 for a GPU kernel that belongs to a framework op.
  Text name;
  Text category;  // Like the next three, empty rather than absent.
  Text provenance;
  Text deduplicated_name;
  Text core_type;
  Text source_file;  // Absent if unknown.
  int64_t source_line;
  OpTimes times;
  OpCost cost;
  int64_t tensor_cores;  // On which it ran.

  // Where its texts come from; any may be NULL.
  const HloInstruction *instruction;
  const Plane *plane;     // Of `type`.
  const EventType *type;  // On a TPU.

  // On a GPU, its first event, which decides whether it is eager.
  const Line *first_line;
  uint32_t first_event;
} OpRecord;

typedef struct OpMetrics {
  ARRAY(OpRecord) records;      // In the order that XProf meets them; no IDLE record.
  ARRAY(uint32_t) cpu_records;  // On a CPU, by op of facts/activity.h; NO_INDEX if it has none.
  bool has_devices;
  int64_t total_ps;  // Over the devices: each one's extent, or its op time if that is more.
  int64_t op_ps;     // The self time of the top-level records. The rest is XProf's IDLE.
  int64_t normalized_op_ps;
  Interner names;  // These two only while it is built.
  Interner keys;
  Arena arena;
} OpMetrics;

const OpMetrics *op_metrics_of(Profile *profile, Error *err);

// The HLO text, or nothing. It is built in `scratch` if the profile does not hold it.
Text op_record_expression(const OpRecord *record, Buffer *scratch);
Text op_record_stack(const OpRecord *record, Buffer *scratch);

// For the roofline: whether it moves data between host and device, and whether its cost is only
// that of the ops inside it.
bool op_record_is_feed(const OpRecord *record);
bool op_record_is_container(const OpRecord *record);

// The name and type under which framework_op_stats counts it.
FrameworkOp op_record_framework_op(const OpRecord *record);

// Finding out may take the grouping of the whole profile.
bool op_record_is_eager(const OpRecord *record, bool *eager, Error *err);

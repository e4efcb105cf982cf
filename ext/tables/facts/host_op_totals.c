// SELECT host, total_ps - op_ps AS idle_ps FROM xprof_fact_host_op_totals;
#include "facts/op_metrics/host_ops.h"
#include "tables/adapter/table.h"

static bool rows(Profile *profile, Rows *out, Error *err) {
  const HostOps *ops = host_ops_of(profile, err);
  if (ops) *out = (Rows){ops, ops->has_threads, sizeof *ops};
  return ops;
}

static const Column columns[] = {
    RUN_COLUMN,
    HOST_COLUMN,
    COLUMN(HostOps, total_ps, "Each thread's first to last op."),
    COLUMN(HostOps, op_ps, "The self time of the ops. XProf calls the rest IDLE."),
    COLUMN(HostOps, infeed_enqueue_ps, "The time of the InfeedEnqueue ops that another follows."),
    COLUMN(HostOps, infeed_interval_ps, "The time from the start of each to that of the next."),
};

const Table host_op_totals_table = {
    .name = "xprof_fact_host_op_totals",
    .doc = "One row per host with threads: the time that xprof_fact_host_op_records is a share of.",
    COLUMNS(columns),
    .rows = rows,
    .typical_rows = 2,
};

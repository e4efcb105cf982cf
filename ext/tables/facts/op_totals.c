// SELECT host, total_ps - op_ps AS idle_ps FROM xprof_fact_op_totals;
#include "facts/op_metrics/op_metrics.h"
#include "tables/adapter/table.h"

static bool rows(Profile *profile, Rows *out, Error *err) {
  const OpMetrics *metrics = op_metrics_of(profile, err);
  if (metrics) *out = (Rows){metrics, metrics->has_devices, sizeof *metrics};
  return metrics;
}

static const Column columns[] = {
    RUN_COLUMN,
    HOST_COLUMN,
    COLUMN(OpMetrics, total_ps,
           "Each device's first to last event, or its op time if that is more."),
    COLUMN(OpMetrics, op_ps, "The self time of their ops. XProf calls the rest IDLE."),
    COLUMN(OpMetrics, normalized_op_ps, "On a TPU, the same at the nominal clock rate; else 0."),
};

const Table op_totals_table = {
    .name = "xprof_fact_op_totals",
    .doc = "One row per host with devices: the time that xprof_fact_op_records is a share of.",
    COLUMNS(columns),
    .rows = rows,
    .typical_rows = 2,
};

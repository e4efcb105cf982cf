// SELECT type, sum(self_ps) FROM xprof_fact_host_op_records GROUP BY type;
#include "facts/op_metrics/host_ops.h"
#include "tables/adapter/table.h"

static bool rows(Profile *profile, Rows *out, Error *err) {
  const HostOps *ops = host_ops_of(profile, err);
  if (ops) *out = ROWS_OF(ops->list);
  return ops;
}

static const Column columns[] = {
    RUN_COLUMN,
    HOST_COLUMN,
    COLUMN(HostOp, stage, "The id of an input pipeline stage; 0 for other ops."),
    COLUMN(HostOp, name, "The op's name."),
    COLUMN(HostOp, type, "Such as 'MatMul' or 'Dataset'; may be empty."),
    COLUMN(HostOp, occurrences, "How often it ran."),
    COLUMN(HostOp, time_ps, "Its time."),
    COLUMN(HostOp, self_ps, "Its time less that of nested ops."),
    COLUMN(HostOp, is_eager, "1 if TensorFlow ever ran it eagerly."),
};

const Table host_op_records_table = {
    .name = "xprof_fact_host_op_records",
    .doc = "One row per host and framework op that ran on its threads, as XProf counts it.",
    COLUMNS(columns),
    .rows = rows,
};

// SELECT group_id, sum(flops) FROM xprof_fact_step_costs GROUP BY run, host, group_id;
#include "facts/op_metrics/step_costs.h"

#include "tables/facts/op_cost_columns.h"

static bool rows(Profile *profile, Rows *out, Error *err) {
  const StepCosts *costs = step_costs_of(profile, err);
  if (costs) *out = ROWS_OF(*costs);
  return costs;
}

static const Column columns[] = {
    RUN_COLUMN,
    HOST_COLUMN,
    COLUMN_AS("group_id", StepCost, group, "Joins to xprof_fact_step_db.", .pushdown = PUSH_KEY),
    COLUMN(StepCost, is_feed, "1 in the row of its infeeds and outfeeds; 0 in that of the others."),
    COLUMN(StepCost, total_ps,
           "Over the devices, the step's duration or their op time, whichever is more. 0 in the "
           "row of the feeds."),
    COLUMN(StepCost, time_ps, "The time of the ops."),
    OP_COST_COLUMNS(StepCost),
};

const Table step_costs_table = {
    .name = "xprof_fact_step_costs",
    .doc =
        "Two rows per host and step: the work of its ops, over the host's devices. Empty for "
        "GPUs, where XProf does not tell.",
    COLUMNS(columns),
    .rows = rows,
};

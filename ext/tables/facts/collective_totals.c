// SELECT op, device, duration_ps FROM xprof_fact_collective_totals;
#include "facts/time/collectives.h"
#include "tables/adapter/table.h"

static const Column columns[] = {
    RUN_COLUMN,
    HOST_COLUMN,
    COLUMN(CollectiveTotals, device, "The device, such as 'TPU:0'."),
    COLUMN_AS("program_id", CollectiveTotals, collective.program,
              "The collective's program, or NULL."),
    COLUMN_AS("module", CollectiveTotals, collective.module, "The name of its module, or NULL."),
    COLUMN_AS("op", CollectiveTotals, collective.op,
              "Its op; of an asynchronous one, the op that starts it."),
    COLUMN_AS("kind", CollectiveTotals, collective.message.kind, "Such as 'all-reduce'."),
    COLUMN_AS("group_size", CollectiveTotals, collective.message.group_size,
              "The devices in one replica group, or NULL."),
    COLUMN_AS("program_devices", CollectiveTotals, collective.message.device_count,
              "The devices that its program runs on, or NULL."),
    COLUMN_AS("operand_bytes", CollectiveTotals, collective.message.operand_bytes,
              "The summed size of its operands, or NULL."),
    COLUMN(CollectiveTotals, executions, "How often the device ran it from start to end."),
    COLUMN(CollectiveTotals, duration_ps, "The summed length of those executions."),
    COLUMN(CollectiveTotals, exposed_ps, "The part of that in which the device did not compute."),
    COLUMN(CollectiveTotals, barrier_ps, "Time that a TPU waited at barriers before them."),
};

static bool rows(Profile *profile, Rows *out, Error *err) {
  const Collectives *collectives = collectives_of(profile, err);
  if (collectives) *out = ROWS_OF(collectives->totals);
  return collectives;
}

const Table collective_totals_table = {
    .name = "xprof_fact_collective_totals",
    .doc = "One row per collective op and device.",
    COLUMNS(columns),
    .rows = rows,
};

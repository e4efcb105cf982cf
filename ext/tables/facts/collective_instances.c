// SELECT op, step, last_device FROM xprof_fact_collective_instances;
#include "facts/time/collectives.h"
#include "tables/adapter/table.h"

static const Column columns[] = {
    RUN_COLUMN,
    HOST_COLUMN,
    COLUMN_AS("program_id", CollectiveInstance, collective.program,
              "The collective's program, or NULL."),
    COLUMN_AS("module", CollectiveInstance, collective.module, "The name of its module, or NULL."),
    COLUMN_AS("op", CollectiveInstance, collective.op,
              "Its op; of an asynchronous one, the op that starts it."),
    COLUMN_AS("kind", CollectiveInstance, collective.message.kind, "Such as 'all-reduce'."),
    COLUMN_AS("group_size", CollectiveInstance, collective.message.group_size,
              "The devices in one replica group, or NULL."),
    COLUMN(CollectiveInstance, step, "The step in which it ran, or NULL."),
    COLUMN(CollectiveInstance, repeat, "How often the op had run before in that step."),
    COLUMN(CollectiveInstance, devices, "How many of the host's devices took part."),
    COLUMN(CollectiveInstance, last_device, "The one that arrived last."),
    COLUMN(CollectiveInstance, first_arrival_ps,
           "When the first arrived: its start, less any wait at a barrier."),
    COLUMN(CollectiveInstance, last_arrival_ps, "When the last arrived."),
    COLUMN(CollectiveInstance, early_ps, "By how much the others arrived before the last, summed."),
    COLUMN(CollectiveInstance, end_ps, "When it had ended on all of them."),
    COLUMN(CollectiveInstance, min_duration_ps, "Its length on the device where it was shortest."),
};

static bool rows(Profile *profile, Rows *out, Error *err) {
  const Collectives *collectives = collectives_of(profile, err);
  if (collectives) *out = ROWS_OF(collectives->instances);
  return collectives;
}

const Table collective_instances_table = {
    .name = "xprof_fact_collective_instances",
    .doc =
        "One row per host and execution of a collective. Module, op, step and repeat match the "
        "rows of different hosts. Times are on the devices' clock.",
    COLUMNS(columns),
    .rows = rows,
};

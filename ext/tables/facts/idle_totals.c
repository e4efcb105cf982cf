// SELECT cause, sum(duration_ps) FROM xprof_fact_idle_totals GROUP BY cause;
#include "facts/time/idle.h"
#include "tables/adapter/table.h"

static const Column columns[] = {
    RUN_COLUMN,
    HOST_COLUMN,
    COLUMN(IdleTotal, device, "The device, such as 'TPU:0'."),
    COLUMN(IdleTotal, cause, "Why the device was idle; see the view idle_gaps."),
    COLUMN(IdleTotal, evidence, "The name of the host event behind the cause, or NULL."),
    COLUMN(IdleTotal, gaps, "How many gaps there were."),
    COLUMN(IdleTotal, duration_ps, "Their summed length."),
    COLUMN(IdleTotal, longest_ps, "The length of the longest."),
    COLUMN(IdleTotal, before_steps_ps, "The length of those before the device's first step."),
};

static bool rows(Profile *profile, Rows *out, Error *err) {
  const Idle *idle = idle_of(profile, err);
  if (idle) *out = ROWS_OF(idle->totals);
  return idle;
}

const Table idle_totals_table = {
    .name = "xprof_fact_idle_totals",
    .doc = "One row per device, cause of idleness and piece of evidence.",
    COLUMNS(columns),
    .rows = rows,
};

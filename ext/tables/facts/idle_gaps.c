// SELECT start_ps, duration_ps, cause FROM xprof_fact_idle_gaps WHERE device = 'GPU:0';
#include "facts/time/idle.h"
#include "tables/adapter/table.h"

static const Column columns[] = {
    RUN_COLUMN,
    HOST_COLUMN,
    COLUMN(IdleGap, device, "The device, such as 'TPU:0'."),
    COLUMN(IdleGap, step, "The step that holds the middle of the gap, or NULL."),
    COLUMN(IdleGap, start_ps, "Its start, on the host's axis."),
    COLUMN(IdleGap, duration_ps, "Its length."),
    COLUMN(IdleGap, gaps, "1, except that a TPU's gaps under 10 ns share one row per step."),
    COLUMN(IdleGap, cause, "Why the device was idle; see the view idle_gaps."),
    COLUMN(IdleGap, evidence, "The name of the host event behind the cause, or NULL."),
};

static bool rows(Profile *profile, Rows *out, Error *err) {
  const IdleGaps *gaps = idle_gaps_of(profile, err);
  if (gaps) *out = ROWS_OF(*gaps);
  return gaps;
}

const Table idle_gaps_table = {
    .name = "xprof_fact_idle_gaps",
    .doc = "One row per gap between a device's events.",
    COLUMNS(columns),
    .rows = rows,
};

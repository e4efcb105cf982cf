#include "facts/step_db/tpu_cores.h"
#include "tables/adapter/table.h"

static const Column columns[] = {
    RUN_COLUMN,
    HOST_COLUMN,
    COLUMN_AS("plane", ChipDuty, first_core, "The plane of its first core."),
    COLUMN(ChipDuty, window_ps, "From its first op or module to its last."),
    COLUMN(ChipDuty, busy_ps, "The time in which the innermost op of some core is not a wait."),
    COLUMN(ChipDuty, certainly_busy_ps, "The same without custom calls that report no work."),
};

static bool rows(Profile *profile, Rows *out, Error *err) {
  const ChipDuties *chips = chip_duties_of(profile, err);
  if (chips) *out = ROWS_OF(*chips);
  return chips;
}

const Table duty_cycles_table = {
    .name = "xprof_fact_duty_cycles",
    .doc =
        "One row per TPU chip, with how long it is busy. A core that names no chip counts as one.",
    COLUMNS(columns),
    .rows = rows,
};

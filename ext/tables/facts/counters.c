// SELECT name, max(value) FROM xprof_fact_counters GROUP BY name;
#include "facts/counters.h"

#include "tables/adapter/table.h"

static bool rows(Profile *profile, Rows *out, Error *err) {
  const Counters *counters = counters_of(profile, err);
  if (counters) *out = ROWS_OF(counters->list);
  return counters;
}

static const Column columns[] = {
    RUN_COLUMN,
    HOST_COLUMN,
    COLUMN(Counter, chip, "The plane's `global_chip_id`, else its `device_id`."),
    COLUMN(Counter, kernel, "The line's name."),
    COLUMN(Counter, sample, "The line's id."),
    COLUMN(Counter, name, "The counter's name."),
    COLUMN(Counter, value, "The count. One above 2^63 keeps its bits, and so is negative."),
    COLUMN(Counter, description, "What it counts; may be empty."),
    COLUMN(Counter, sets, "The sets of counters that it belongs to; may be empty."),
};

const Table counters_table = {
    .name = "xprof_fact_counters",
    .doc = "One row per reading of a performance counter of a TPU or GPU, in file order.",
    COLUMNS(columns),
    .rows = rows,
};

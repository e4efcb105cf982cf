// SELECT device, events FROM xprof_fact_active_devices;
#include "facts/activity.h"
#include "tables/adapter/table.h"

static bool events(void *row, Cell *cell) {
  cell->value = integer_value((int64_t)((const ActiveDevice *)row)->event_count);
  return true;
}

static const Column columns[] = {
    RUN_COLUMN,
    HOST_COLUMN,
    COLUMN_AS("device", ActiveDevice, name, "Such as 'GPU:6', 'TPU:0 SparseCore 1' or 'CPU:0'."),
    COMPUTED_COLUMN("events", VALUE_INTEGER, events, "How many ops, kernels and copies it ran."),
};

static bool rows(Profile *profile, Rows *out, Error *err) {
  const Activity *activity = activity_of(profile, err);
  if (activity) *out = ROWS_OF(activity->devices);
  return activity;
}

const Table active_devices_table = {
    .name = "xprof_fact_active_devices",
    .doc = "One row per device that ran anything. CPUs count only on a host whose others did not.",
    COLUMNS(columns),
    .rows = rows,
};

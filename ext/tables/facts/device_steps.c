// SELECT device, step, duration_ps FROM xprof_fact_device_steps;
#include "facts/time/steps.h"
#include "tables/adapter/table.h"

static const Column columns[] = {
    RUN_COLUMN,
    HOST_COLUMN,
    COLUMN(DeviceStep, device,
           "The device. NULL on a host that has markers but no device activity."),
    COLUMN_AS("step", DeviceStep, number,
              "The marker's number, or the position of an inferred step."),
    COLUMN(DeviceStep, position, "How many steps the device ran before it."),
    COLUMN(DeviceStep, name,
           "The marker's name, or the main module of an inferred step. NULL if there is none."),
    COLUMN(DeviceStep, inferred,
           "1 if the step was inferred from repeated work, 0 if it was marked."),
    COLUMN(DeviceStep, start_ps, "Its start, on the host's axis."),
    COLUMN(DeviceStep, duration_ps, "Its length."),
    COLUMN(DeviceStep, period_ps,
           "From its start to that of the device's next step. NULL for the last."),
};

static bool rows(Profile *profile, Rows *out, Error *err) {
  const DeviceSteps *steps = device_steps_of(profile, err);
  if (steps) *out = ROWS_OF(steps->all);
  return steps;
}

const Table device_steps_table = {
    .name = "xprof_fact_device_steps",
    .doc = "One row per step and device. The view step_stats presents them.",
    COLUMNS(columns),
    .rows = rows,
};

// SELECT device, step, compute_ps, idle_ps FROM xprof_fact_step_time;
#include "facts/time/device_time.h"
#include "tables/adapter/table.h"

static const Column columns[] = {
    RUN_COLUMN,
    HOST_COLUMN,
    COLUMN(StepTime, device, "The device, such as 'TPU:0'."),
    COLUMN(StepTime, step, "The step's number."),
    COLUMN(StepTime, start_ps, "The step's start, on the host's axis."),
    COLUMN_AS("compute_ps", StepTime, split.compute_ps, "Time in which it computed."),
    COLUMN_AS("exposed_comm_ps", StepTime, split.exposed_comm_ps,
              "Communication that no compute hid."),
    COLUMN_AS("exposed_memcpy_ps", StepTime, split.exposed_memcpy_ps,
              "Copies that neither compute nor communication hid."),
    COLUMN_AS("idle_ps", StepTime, split.idle_ps, "Time in which it did nothing."),
};

static bool rows(Profile *profile, Rows *out, Error *err) {
  const DeviceTimes *times = device_times_of(profile, err);
  if (times) *out = ROWS_OF(times->steps);
  return times;
}

const Table step_time_table = {
    .name = "xprof_fact_step_time",
    .doc = "One row per step and device: how the step's time divides.",
    COLUMNS(columns),
    .rows = rows,
};

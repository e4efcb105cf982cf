// SELECT device, compute_ps, idle_ps FROM xprof_fact_device_time;
#include "facts/time/device_time.h"
#include "tables/adapter/table.h"

static const Column columns[] = {
    RUN_COLUMN,
    HOST_COLUMN,
    COLUMN(DeviceTime, device, "The device, such as 'TPU:0'."),
    COLUMN(DeviceTime, start_ps, "The start of its first event, on the host's axis."),
    COLUMN_AS("compute_ps", DeviceTime, split.compute_ps, "Time in which it computed."),
    COLUMN_AS("exposed_comm_ps", DeviceTime, split.exposed_comm_ps,
              "Communication that no compute hid."),
    COLUMN_AS("exposed_memcpy_ps", DeviceTime, split.exposed_memcpy_ps,
              "Copies that neither compute nor communication hid."),
    COLUMN_AS("idle_ps", DeviceTime, split.idle_ps, "Time in which it did nothing."),
    COLUMN(DeviceTime, comm_ps, "All time with communication, hidden or not."),
    COLUMN(DeviceTime, memcpy_ps, "All time with copies, hidden or not."),
};

static bool rows(Profile *profile, Rows *out, Error *err) {
  const DeviceTimes *times = device_times_of(profile, err);
  if (times) *out = ROWS_OF(times->devices);
  return times;
}

const Table device_time_table = {
    .name = "xprof_fact_device_time",
    .doc =
        "One row per device that did anything: how the time from its first to its last event "
        "divides.",
    COLUMNS(columns),
    .rows = rows,
};

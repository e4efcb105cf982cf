#include "facts/step_db/step_db.h"
#include "tables/adapter/table.h"

#define ACTIVITY_COLUMN(name, activity, doc) COLUMN_AS(name, Step, activity_ps[activity], doc)

static const Column columns[] = {
    RUN_COLUMN,
    HOST_COLUMN,
    COLUMN_AS("group_id", Step, group, "The group. With one host, XProf's step number."),
    COLUMN(Step, position, "Its place among the steps, from 0. NULL without a marker or compute."),
    COLUMN(Step, name, "Its name, such as 'train 7'. NULL on a device."),
    COLUMN(Step, start_ps, "The start of its longest marker."),
    COLUMN(Step, duration_ps, "That marker's duration."),
    COLUMN(Step, tensor_cores, "How many TensorCores ran it."),
    ACTIVITY_COLUMN("compute_16bit_ps", STEP_COMPUTE_16, "Some GPU runs a 16-bit kernel."),
    ACTIVITY_COLUMN("compute_32bit_ps", STEP_COMPUTE_32, "Else: some GPU runs another kernel."),
    ACTIVITY_COLUMN("device_to_host_ps", STEP_DEVICE_TO_HOST, "Else: a copy to the host."),
    ACTIVITY_COLUMN("device_to_device_ps", STEP_DEVICE_TO_DEVICE, "Else: a copy between GPUs."),
    ACTIVITY_COLUMN("input_wait_ps", STEP_INPUT_WAIT, "Else: the host waits for input."),
    ACTIVITY_COLUMN("collectives_ps", STEP_COLLECTIVES, "Else: an NCCL kernel."),
    ACTIVITY_COLUMN("host_to_device_ps", STEP_HOST_TO_DEVICE, "Else: a copy to a device."),
    ACTIVITY_COLUMN("host_to_host_ps", STEP_HOST_TO_HOST, "Else: a copy within the host."),
    ACTIVITY_COLUMN("host_compute_ps", STEP_HOST_COMPUTE, "Else: any other host event."),
    ACTIVITY_COLUMN("unknown_ps", STEP_UNKNOWN, "The rest of the step."),
    COLUMN(Step, all_16bit_ps, "As compute_16bit_ps, but also outside the marker."),
    COLUMN(Step, all_32bit_ps, "As compute_32bit_ps, but also outside the marker."),
};

static bool rows(Profile *profile, Rows *out, Error *err) {
  const StepDb *db = step_db_of(profile, err);
  if (db) *out = ROWS_OF(db->steps);
  return db;
}

const Table step_db_table = {
    .name = "xprof_fact_step_db",
    .doc =
        "One row per step as XProf finds them, and per group that falls short of being one. On CPU "
        "and GPU the time is shared out by activity; for a TPU see xprof_fact_step_db_cores.",
    COLUMNS(columns),
    .rows = rows,
};

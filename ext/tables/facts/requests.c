// SELECT model, avg(duration_ps) / 1e9 AS ms FROM xprof_fact_requests GROUP BY model;
#include "facts/serving/serving.h"
#include "tables/adapter/table.h"

static bool rows(Profile *profile, Rows *out, Error *err) {
  const Serving *serving = serving_of(profile, err);
  if (serving) *out = ROWS_OF(serving->requests);
  return serving;
}

static const Column columns[] = {
    RUN_COLUMN,
    HOST_COLUMN,
    COLUMN_AS("request_id", Request, id, "Its `group_id` in xprof_timeline."),
    COLUMN(Request, model, "The model that it asked for, or NULL."),
    COLUMN(Request, start_ps, "Its first event's start, on the host's axis."),
    COLUMN(Request, duration_ps, "Until its last event, or its first batch, ends."),
    COLUMN(Request, delay_ps, "Until its first batch starts; 0 without one."),
    COLUMN(Request, size, "How many examples it holds; 0 if unknown."),
    COLUMN_AS("idle_ps", Request, phase_ps[PHASE_IDLE], "The gaps between the phases."),
    COLUMN_AS("preprocess_ps", Request, phase_ps[PHASE_PREPROCESS],
              "From its start until the TPU's runtime is called."),
    COLUMN_AS("postprocess_ps", Request, phase_ps[PHASE_POSTPROCESS],
              "From the end of the device work until its end."),
    COLUMN_AS("batch_formation_ps", Request, phase_ps[PHASE_BATCH_FORMATION],
              "From being scheduled until its batch's inputs are joined."),
    COLUMN_AS("runtime_ps", Request, phase_ps[PHASE_RUNTIME],
              "From the call of the runtime until the program is queued."),
    COLUMN_AS("to_device_ps", Request, phase_ps[PHASE_TO_DEVICE], "Transfers to the device."),
    COLUMN_AS("from_device_ps", Request, phase_ps[PHASE_FROM_DEVICE], "Transfers from the device."),
    COLUMN_AS("device_ps", Request, phase_ps[PHASE_DEVICE], "Programs that run on a TPU."),
    COLUMN_AS("tensor_pattern", Request, tensors.pattern,
              "A line for each tensor that it laid out for the device or for the host. NULL if "
              "there is none, or if one lacks its shape."),
    COLUMN_AS("tensor_ps", Request, tensors.duration_ps, "The time that took; NULL likewise."),
};

const Table requests_table = {
    .name = "xprof_fact_requests",
    .doc =
        "One row per request to a model server. Its time is divided among phases; where they "
        "overlap, the later column counts.",
    COLUMNS(columns),
    .rows = rows,
};

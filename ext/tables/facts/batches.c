// SELECT padded_size, avg(padding) FROM xprof_fact_batches GROUP BY padded_size;
#include "facts/serving/serving.h"
#include "tables/adapter/table.h"

static bool rows(Profile *profile, Rows *out, Error *err) {
  const Serving *serving = serving_of(profile, err);
  if (serving) *out = ROWS_OF(serving->batches);
  return serving;
}

static const Column columns[] = {
    RUN_COLUMN,
    HOST_COLUMN,
    COLUMN_AS("batch_id", Batch, id, "Its `group_id` in xprof_timeline."),
    COLUMN(Batch, model, "That of its first request, or NULL."),
    COLUMN(Batch, start_ps, "When it began, on the host's axis."),
    COLUMN(Batch, duration_ps, "How long it took."),
    COLUMN(Batch, delay_ps, "Since its earliest request began; 0 without one."),
    COLUMN(Batch, padding, "How many examples were added to fill it."),
    COLUMN(Batch, padded_size, "Its size with those; 0 if unknown."),
    COLUMN(Batch, device_ps, "The time in which a TPU ran its programs."),
    COLUMN_AS("tensor_pattern", Batch, tensors.pattern,
              "A line for each tensor that it laid out for the device or for the host. NULL if "
              "there is none, or if one lacks its shape."),
    COLUMN_AS("tensor_ps", Batch, tensors.duration_ps, "The time that took; NULL likewise."),
};

const Table batches_table = {
    .name = "xprof_fact_batches",
    .doc = "One row per batch of requests that a model server ran.",
    COLUMNS(columns),
    .rows = rows,
};

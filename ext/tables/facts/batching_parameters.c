// SELECT model, max_batch_size FROM xprof_fact_batching_parameters;
#include "facts/serving/batching_parameters.h"

#include "tables/adapter/table.h"

static bool rows(Profile *profile, Rows *out, Error *err) {
  const Batching *batching = batching_of(profile, err);
  if (batching) *out = ROWS_OF(batching->models);
  return batching;
}

static const Column columns[] = {
    RUN_COLUMN,
    HOST_COLUMN,
    COLUMN(BatchingParameters, model, "The model's name, without a version."),
    COLUMN(BatchingParameters, threads, "How many threads run batches."),
    COLUMN(BatchingParameters, timeout_us, "How long a batch waits to fill."),
    COLUMN(BatchingParameters, max_batch_size, "The most examples in a batch."),
    COLUMN(BatchingParameters, max_enqueued_batches, "The most batches that may wait."),
    COLUMN(BatchingParameters, allowed_batch_sizes, "The sizes that batches are padded to."),
};

const Table batching_parameters_table = {
    .name = "xprof_fact_batching_parameters",
    .doc =
        "One row per model whose batching TensorFlow Serving recorded. What it left out is NULL.",
    COLUMNS(columns),
    .rows = rows,
};

// SELECT program_id, count(*) AS batches FROM xprof_fact_batch_programs GROUP BY program_id;
#include "facts/serving/serving.h"
#include "tables/adapter/table.h"

static bool rows(Profile *profile, Rows *out, Error *err) {
  const Serving *serving = serving_of(profile, err);
  if (serving) *out = ROWS_OF(serving->programs);
  return serving;
}

static const Column columns[] = {
    RUN_COLUMN,
    HOST_COLUMN,
    COLUMN_AS("batch_id", BatchProgram, batch, "Joins to xprof_fact_batches, with the host."),
    COLUMN(BatchProgram, position, "Its place among the batch's programs, from 0."),
    COLUMN_AS("program_id", BatchProgram, program, "The program."),
};

const Table batch_programs_table = {
    .name = "xprof_fact_batch_programs",
    .doc = "One row per batch and XLA program that it ran on a TPU.",
    COLUMNS(columns),
    .rows = rows,
};

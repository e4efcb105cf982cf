// SELECT batch_id, count(*) AS requests FROM xprof_fact_batch_requests GROUP BY host, batch_id;
#include "facts/serving/serving.h"
#include "tables/adapter/table.h"

static bool rows(Profile *profile, Rows *out, Error *err) {
  const Serving *serving = serving_of(profile, err);
  if (serving) *out = ROWS_OF(serving->members);
  return serving;
}

static const Column columns[] = {
    RUN_COLUMN,
    HOST_COLUMN,
    COLUMN_AS("batch_id", BatchMember, batch, "Joins to xprof_fact_batches, with the host."),
    COLUMN_AS("request_id", BatchMember, request, "Joins to xprof_fact_requests, with the host."),
};

const Table batch_requests_table = {
    .name = "xprof_fact_batch_requests",
    .doc = "One row per batch and request in it. A request that was split is in several.",
    COLUMNS(columns),
    .rows = rows,
};

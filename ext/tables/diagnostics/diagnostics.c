// SELECT host, code, message, advice FROM xprof_diagnostics WHERE severity IN ('error', 'warning');
#include "tables/diagnostics/examine.h"

static void finish(void *row) { report_free(&((ReportRow *)row)->report); }

static bool start(void *state, Host *host, const Filter *filter, Error *err) {
  ReportRow *row = state;
  finish(row);
  const Interest interest = {filter_text(filter, "host"), filter_text(filter, "severity"),
                             filter_text(filter, "code")};
  return examine_run(host->run, interest, &row->report, err) && report_rows_start(row, err);
}

static const Column columns[] = {
    RUN_COLUMN,
    REPORT_HOST_COLUMN(.pushdown = PUSH_COARSE),
    REPORT_COLUMNS(.pushdown = PUSH_COARSE),
};

const Table diagnostics_table = {
    .name = "xprof_diagnostics",
    .doc =
        "One row per reason why a view of an open run is empty, partial or unlike XProf's, the "
        "most "
        "severe first. A query on `code` or `severity` runs only the checks that it needs.",
    COLUMNS(columns),
    .stream = {sizeof(ReportRow), start, report_rows_next, finish},
    .scope = PER_RUN,
    .typical_rows = 10,
    .empty_without_runs = true,
};

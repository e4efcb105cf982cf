// SELECT severity, code, message, advice FROM xprof_doctor('logs/');
#include "tables/adapter/run.h"
#include "tables/diagnostics/examine.h"
#include "tables/diagnostics/siblings.h"

typedef struct Visit {
  ReportRow row;
  Discovery found;
  Run *run;
} Visit;

static void finish(void *state) {
  Visit *visit = state;
  report_free(&visit->row.report);
  discovery_free(&visit->found);
  run_release(visit->run);
  *visit = (Visit){0};
}

static bool check_other_runs(const Discovery *found, Report *report, Error *err) {
  const RunFiles *run = &found->runs.items[0];
  if (found->runs.count > 1) {
    report_add(report, SEVERITY_INFO, "other_runs",
               "xprof_discover lists them; give the path of the one you mean",
               "%s is the newest of %zu runs, and the one that was examined", run->path,
               found->runs.count);
    return check_siblings(run, found, report, err);
  }
  if (!path_is_folder(run->path)) return true;
  Discovery beside = {0};
  const bool ok =
      discover_beside(run->path, &beside, err) && check_siblings(run, &beside, report, err);
  discovery_free(&beside);
  return ok;
}

static bool examine_path(Visit *visit, Text given, Error *err) {
  const char *path = string_in(&visit->found.arena, given);
  if (!path) return fail_no_memory(err);
  if (!discover_one(path, &visit->found, err)) return false;
  visit->run = run_from_files(&visit->found.runs.items[0], true, err);
  Report *report = &visit->row.report;
  return visit->run && examine_run(visit->run, (Interest){.thorough = true}, report, err) &&
         check_other_runs(&visit->found, report, err);
}

static bool start(void *state, Host *host, const Filter *filter, Error *err) {
  (void)host;
  Visit *visit = state;
  finish(visit);
  if (!examine_path(visit, filter_text(filter, "path"), err)) {
    if (!error_blames_input(err)) return false;
    report_add_error(&visit->row.report, SEVERITY_ERROR, err);
    error_clear(err);
  }
  return report_rows_start(&visit->row, err);
}

static const Column columns[] = {
    REPORT_COLUMNS(.pushdown = PUSH_NONE),
    REPORT_HOST_COLUMN(.pushdown = PUSH_NONE),
    ARGUMENT_COLUMN("path", "What `xprof_open` would be given."),
};

const Table doctor_table = {
    .name = "xprof_doctor",
    .doc =
        "One row per problem with what a path stands for, the most severe first: "
        "`xprof_doctor('logs/')`. It reads every byte and has every row of `xprof_diagnostics` "
        "too. "
        "Where `xprof_open` or a query would fail, it gives a row of severity 'error'. It leaves "
        "no "
        "run open.",
    COLUMNS(columns),
    .stream = {sizeof(Visit), start, report_rows_next, finish},
    .scope = ONCE,
    .typical_rows = 10,
    .opens_files = true,
};

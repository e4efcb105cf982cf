// Runs the checks on a whole run.
#pragma once

#include "facts/diagnostics/report.h"
#include "tables/adapter/table.h"

// Checks that cannot give such a row are skipped. NO_TEXT allows any.
typedef struct Interest {
  Text host;
  Text severity;
  Text code;
  // Reads every byte, and reports a host that cannot be read as an error, without failing.
  bool thorough;
} Interest;

// The report borrows the names of the run's hosts.
bool examine_run(const Run *run, Interest interest, Report *report, Error *err);

// Why the run seems to have had more hosts than are open, if it does.
bool check_missing_hosts(const Run *run, Report *report, Error *err);

// The state of a table that lists a report.
typedef struct ReportRow {
  Diagnostic diagnostic;
  const char *severity;
  Report report;
  size_t next;
} ReportRow;

// Makes the report ready to be listed, the most severe first.
bool report_rows_start(ReportRow *row, Error *err);
bool report_rows_next(void *row, Error *err);

// clang-format off
#define REPORT_COLUMNS(...) \
    COLUMN(ReportRow, severity, "'error', 'warning' or 'info'.", __VA_ARGS__), \
    COLUMN_AS("code", ReportRow, diagnostic.code, \
              "The kind of problem, such as 'no_steps'. docs/troubleshooting.md has them all.", __VA_ARGS__), \
    COLUMN_AS("message", ReportRow, diagnostic.message, "What was found."), \
    COLUMN_AS("advice", ReportRow, diagnostic.advice, "What to do about it.")
#define REPORT_HOST_COLUMN(...) \
    COLUMN_AS("host", ReportRow, diagnostic.host, "The host's name; NULL if it is about the whole run.", __VA_ARGS__)
// clang-format on

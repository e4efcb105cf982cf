#include <inttypes.h>

#include "base/number.h"
#include "command.h"
#include "trace/trace_writer.h"

static bool read_bound(const Arguments *arguments, const char *name, int64_t *ps, Error *err) {
  double ms = NO_REAL;
  if (!option_real(arguments, name, &ms, err)) return false;
  if (!isnan(ms)) *ps = saturate_to_int(ms * 1e9 + (ms < 0 ? -0.5 : 0.5));
  return true;
}

static bool read_options(const Invocation *call, TraceOptions *options, Error *err) {
  const Arguments *arguments = &call->arguments;
  options->with_flows = option_given(arguments, "flows");
  options->in_whole_ns = option_given(arguments, "whole-ns");
  if (!read_bound(arguments, "start-ms", &options->start_ps, err) ||
      !read_bound(arguments, "end-ms", &options->end_ps, err) ||
      !option_count(arguments, "resolution", &options->resolution, err)) {
    return false;
  }
  if (options->end_ps < options->start_ps) {
    return fail(err, ERROR_USAGE, "--end-ms is before --start-ms");
  }
  if (!call->out.terminal_width || option_given(arguments, "output")) return true;
  error_set(err, ERROR_USAGE, "a trace is too long for a terminal");
  error_advise(err, "Write it to a file with -o trace.json.gz.");
  return false;
}

static void explain_no_events(Invocation *call, const TraceOptions *options) {
  if (options->start_ps == INT64_MIN && options->end_ps == INT64_MAX) {
    explain_no_rows(&call->database, "trace_events");
    return;
  }
  print_note("no event lies in that window; times count from the start of the capture");
}

static bool run(Invocation *call, Error *err) {
  TraceOptions options = WHOLE_TRACE;
  int64_t count = 0;
  if (!read_options(call, &options, err) || !open_operands(call, NEWEST_RUN, err) ||
      !write_trace(&call->database, &options, &call->out, &count, err)) {
    return false;
  }
  if (count == 0) explain_no_events(call, &options);
  return true;
}

const Command trace_command = {
    .name = "trace",
    .usage = "PATH -o FILE[.gz]",
    .summary = "write a trace for Perfetto or chrome://tracing",
    .description =
        "Writes every event, with the lines that XProf derives, in the Trace Event\n"
        "Format. The hosts of a run go into one file, on one clock. Open it at\n"
        "https://ui.perfetto.dev. For a trace that is too large for the viewer, take\n"
        "an overview with --resolution, then a window with --start-ms and --end-ms.",
    .examples =
        "xprof-sql trace logs/ -o trace.json.gz --flows\n"
        "xprof-sql trace logs/ -o overview.json.gz --resolution 8000\n"
        "xprof-sql trace logs/ -o step.json --start-ms 1200 --end-ms 1350 --host a",
    .options = OPTIONS(OUTPUT_OPTION, {"start-ms", "MS", "leave out events that end before this"},
                       {"end-ms", "MS", "leave out events that start after this"},
                       {"resolution", "N", "of events under 1/N of the window, keep N a thread"},
                       {"flows", NULL, "draw an arrow from each launch to its kernels"},
                       {"whole-ns", NULL, "round to nanoseconds, so that Perfetto drops no TPU op"},
                       HOST_OPTION, OPEN_OPTIONS),
    .min_operands = 1,
    .max_operands = 1,
    .run = run,
};

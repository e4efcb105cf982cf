#include "command.h"
#include "trace/trace_writer.h"

// The document of xprof_trace_viewer_json would have to fit in one value, so this streams it.
static bool run(Invocation *call, Error *err) {
  RowStyle style;
  if (!row_style_read(&style, &call->arguments, &call->out, err)) return false;
  if (style.format != FORMAT_XPROF) return run_view(call, "trace_events", err);

  for (size_t i = 0; i < call->arguments.settings.count; i++) {
    const Setting *setting = &call->arguments.settings.items[i];
    if (setting_is(setting, TEXT_OF("format")) || setting_is(setting, TEXT_OF("output")) ||
        setting_is(setting, TEXT_OF("host")) || setting_is(setting, TEXT_OF("salvage"))) {
      continue;
    }
    error_set(err, ERROR_USAGE, "XProf's trace is a whole document, and takes no --%.*s",
              TEXT_ARGS(setting->name));
    error_advise(err, "For a part of it, see: xprof-sql trace --help");
    return false;
  }
  TraceOptions options = WHOLE_TRACE;
  options.as_xprof = true;
  int64_t count = 0;
  return open_operands(call, NEWEST_RUN, err) &&
         write_trace(&call->database, &options, &call->out, &count, err);
}

const Command trace_viewer_command = {
    .name = "trace_viewer",
    .usage = "PATH",
    .summary = "XProf's trace, as rows or as its JSON",
    .description =
        "Prints the rows of trace_events, or with --format xprof the document of\n"
        "XProf's trace_viewer, with no cap on events. `xprof-sql trace` does more.",
    .examples = "xprof-sql trace_viewer logs/ --format xprof -o trace.json",
    .options = OPTIONS(VIEW_OPTIONS),
    .takes_column_options = true,
    .min_operands = 1,
    .max_operands = 1,
    .run = run,
};

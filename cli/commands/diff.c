// `xprof-sql diff BASE NEW`: the verdict of step_diff, then the rows of op_diff, scope_diff or
// source_diff.
#include "base/number.h"
#include "command.h"
#include "formats/escape.h"

enum { ROWS_FOR_PEOPLE = 20 };
enum { BASE, NEW, SIDES };

static const char *const groupings[] = {"op", "scope", "source", NULL};

// For each grouping, what a table shows, and what it keeps when the terminal is narrow.
static const struct {
  const char *columns;
  const char *main_columns;
} tables[] = {
    {"op, scope, phase, file || ':' || line AS source, status, base_us, run_us, delta_us",
     "op,delta_us,scope,source,status"},
    {"coalesce(scope, '(no scope)') AS scope, status, base_us, run_us, delta_us, delta_percent",
     "scope,delta_us,status"},
    {"coalesce(file || ':' || line, file, '(no source)') AS source, status, base_us, run_us, "
     "delta_us, delta_percent",
     "source,delta_us,status"},
};

typedef struct StepTimes {
  int64_t steps;
  double median_us;
  double spread_us;
} StepTimes;

typedef struct Diff {
  Invocation *call;
  RowStyle style;
  size_t grouping;
  double allowed_percent;  // NO_REAL without --fail-above.
  const char *runs[SIDES];

  bool has_steps;  // On both sides.
  StepTimes times[SIDES];
  double delta_percent;
  enum { BEYOND_NOISE, WITHIN_NOISE, NOISE_UNKNOWN } noise;
} Diff;

static bool is_for_people(const Diff *diff) {
  return diff->style.format == FORMAT_TABLE || diff->style.format == FORMAT_MARKDOWN;
}

static bool read_threshold(const Arguments *arguments, double *percent, Error *err) {
  const char *value = option_value(arguments, "fail-above");
  if (!value) return true;
  Text number = text_from(value);
  number.size -= text_ends_with(number, "%");
  if (text_to_real(number, percent) && isfinite(*percent)) return true;
  return fail(err, ERROR_USAGE, "--fail-above takes a percentage, such as 5, not '%s'", value);
}

static bool read_options(Diff *diff, Error *err) {
  const Arguments *arguments = &diff->call->arguments;
  if (!row_style_read(&diff->style, arguments, &diff->call->out, err) ||
      !option_choice(arguments, "by", groupings, &diff->grouping, err) ||
      !read_threshold(arguments, &diff->allowed_percent, err)) {
    return false;
  }
  if (is_for_people(diff) && !option_given(arguments, "limit")) diff->style.limit = ROWS_FOR_PEOPLE;
  diff->style.main_columns = tables[diff->grouping].main_columns;
  return true;
}

static bool read_steps(Diff *diff, Error *err) {
  sqlite3_stmt *row = database_prepare(
      &diff->call->database, err,
      "SELECT base_steps, base_us, base_spread_us, run_steps, run_us, run_spread_us, "
      "delta_percent, coalesce(within_noise, %d) FROM xprof_step_diff "
      "WHERE base_run = %Q AND run = %Q AND delta_percent IS NOT NULL",
      NOISE_UNKNOWN, diff->runs[BASE], diff->runs[NEW]);
  diff->has_steps = row && sql_step(row, err);
  if (diff->has_steps) {
    int column = 0;
    for (StepTimes *times = diff->times; times < diff->times + SIDES; times++) {
      times->steps = sqlite3_column_int64(row, column++);
      times->median_us = sqlite3_column_double(row, column++);
      times->spread_us = sqlite3_column_double(row, column++);
    }
    diff->delta_percent = sqlite3_column_double(row, column++);
    diff->noise = sqlite3_column_int(row, column);
  }
  return sql_finish(row, err);
}

static bool fail_without_steps(Diff *diff, Error *err) {
  sqlite3_stmt *row = database_prepare(&diff->call->database, err,
                                       "SELECT 1 FROM xprof_step_stats WHERE run = %Q "
                                       "AND duration_us > 0",
                                       diff->runs[BASE]);
  const bool base_has_steps = row && sql_step(row, err);
  if (!sql_finish(row, err)) return false;
  error_set(err, ERROR_USAGE, "%s has no steps, so --fail-above has no step time to compare",
            diff->call->arguments.operands.items[base_has_steps ? NEW : BASE]);
  error_advise(err,
               "Record several steps, each in a jax.profiler.StepTraceAnnotation or the like.");
  return false;
}

static bool exceeds_threshold(const Diff *diff) {
  return diff->delta_percent > diff->allowed_percent;
}

// In the unit that suits `scale_us`.
static void add_time(Buffer *out, double us, double scale_us) {
  if (scale_us >= 1e6) {
    sql_add(out, "%.3f s", us / 1e6);
  } else if (scale_us >= 1e3) {
    sql_add(out, "%.3f ms", us / 1e3);
  } else {
    sql_add(out, "%.3f us", us);
  }
}

static void add_verdict(const Diff *diff, Buffer *out) {
  const char *strong = diff->style.format == FORMAT_MARKDOWN ? "**" : "";
  const double change = diff->delta_percent;
  buffer_add_string(out, strong);
  if (!isnan(diff->allowed_percent)) {
    buffer_add_string(out, exceeds_threshold(diff) ? "Failed. " : "Passed. ");
  }
  if (change == 0) {
    buffer_add_string(out, "The median step is unchanged");
  } else {
    sql_add(out, "The median step is %.2f%% %s", fabs(change), change > 0 ? "slower" : "faster");
  }
  if (!isnan(diff->allowed_percent)) sql_add(out, "; the limit is %+g%%", diff->allowed_percent);
  buffer_printf(out, ".%s\n", strong);
  if (change != 0 && diff->noise == WITHIN_NOISE) {
    buffer_add_string(out, "The difference is within the noise of these steps.\n");
  } else if (diff->noise == NOISE_UNKNOWN) {
    buffer_add_string(out, "There are too few steps to tell a change from noise.\n");
  }
}

static void add_side(const Diff *diff, size_t side, Buffer *out) {
  const bool is_markdown = diff->style.format == FORMAT_MARKDOWN;
  const StepTimes *times = &diff->times[side];
  buffer_printf(out, "%s%s ", is_markdown ? "- " : "  ", side == BASE ? "base:" : "new: ");
  sql_add(out, "%lld step%s, median ", (long long)times->steps, times->steps == 1 ? "" : "s");
  add_time(out, times->median_us, diff->times[BASE].median_us);
  buffer_add_string(out, ", spread ");
  add_time(out, times->spread_us, diff->times[BASE].median_us);
  buffer_add_string(out, " (");
  (is_markdown ? add_markdown : add_printable)(out, text_from(diff->runs[side]));
  buffer_add_string(out, ")\n");
}

static void add_summary(const Diff *diff, Buffer *out) {
  if (!diff->has_steps) {
    buffer_add_string(out,
                      "The runs do not both have steps, so times are for the whole capture, "
                      "per device.\n");
    return;
  }
  add_verdict(diff, out);
  if (diff->style.format == FORMAT_MARKDOWN) buffer_add_char(out, '\n');
  add_side(diff, BASE, out);
  add_side(diff, NEW, out);
}

// Beside CSV or JSON the summary goes to stderr, so that the output stays one document.
static bool print_summary(const Diff *diff, Error *err) {
  if (is_for_people(diff)) {
    Buffer *out = &diff->call->out.text;
    add_summary(diff, out);
    buffer_printf(out, "\nLargest changes by %s, in microseconds%s per device:\n\n",
                  groupings[diff->grouping], diff->has_steps ? " per step and" : "");
    return true;
  }
  Buffer summary = {0};
  add_summary(diff, &summary);
  for (Text rest = buffer_text(&summary), line; text_split(&rest, '\n', &line);) {
    if (line.size) print_note("%.*s", (int)line.size, line.data);
  }
  const bool ok = !summary.failed || fail_no_memory(err);
  buffer_free(&summary);
  return ok;
}

static bool print_changes(const Diff *diff, Error *err) {
  Invocation *call = diff->call;
  sqlite3_stmt *rows = database_prepare(
      &call->database, err, "SELECT %s FROM xprof_%s_diff WHERE base_run = %Q AND run = %Q",
      is_for_people(diff) ? tables[diff->grouping].columns : "*", groupings[diff->grouping],
      diff->runs[BASE], diff->runs[NEW]);
  RowCount count = {0};
  if (rows) print_rows(rows, &diff->style, &call->out, &count, err);
  if (!sql_finish(rows, err)) return false;
  if (!count.printed && !count.has_more) explain_no_rows(&call->database, "op_diff");
  return true;
}

static bool run(Invocation *call, Error *err) {
  Diff diff = {call, .allowed_percent = NO_REAL};
  if (!read_options(&diff, err) || !open_operands(call, NEWEST_RUN, err)) return false;
  diff.runs[BASE] = call->database.runs.items[BASE];
  diff.runs[NEW] = call->database.runs.items[NEW];
  if (!read_steps(&diff, err)) return false;
  if (!diff.has_steps && !isnan(diff.allowed_percent)) return fail_without_steps(&diff, err);
  if (exceeds_threshold(&diff)) call->status = EXIT_CHECK_FAILED;
  return print_summary(&diff, err) && print_changes(&diff, err);
}

const Command diff_command = {
    .name = "diff",
    .usage = "BASE NEW",
    .summary = "say what got slower or faster between two runs",
    .description =
        "Compares the median step times of two runs, then lists what changed most, per\n"
        "step and per device. Ops are matched even if XLA renumbered them. Either path\n"
        "may be an export. The spread is the range of the middle half of the steps.\n"
        "\n"
        "With --fail-above the exit status is 1 if the median step grew by more than\n"
        "that, and 2 if either run has no steps.",
    .examples =
        "xprof-sql diff before/ after/ --by scope\n"
        "xprof-sql diff main.db logs/ --fail-above 5 --format markdown -o comment.md",
    .options = OPTIONS({"by", "KEY", "op (the default), scope or source"},
                       {"fail-above", "PERCENT", "fail if the median step grew by more"},
                       ROW_OPTIONS, HOST_OPTION, OPEN_OPTIONS),
    .min_operands = SIDES,
    .max_operands = SIDES,
    .run = run,
};

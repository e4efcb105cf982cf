#include "command.h"
#include "formats/escape.h"
#include "graphviz.h"
#include "selection.h"
#include "sql.h"

// --format, or else the output's suffix.
static Text format_of(const Invocation *call) {
  const char *format = option_value(&call->arguments, "format");
  return format ? text_from(format) : text_after_last(text_from(call->out.path), ".");
}

static bool draw(Invocation *call, bool as_page, Error *err) {
  Relation pictures;
  Buffer sql = {0};
  buffer_add_string(&sql, "SELECT svg FROM xprof_memory_viewer_svg");
  const bool ok = relation_find(TEXT_OF("memory_viewer_svg"), &pictures) &&
                  add_conditions(&sql, &pictures, &call->arguments, NULL, err) &&
                  (!sql.failed || fail_no_memory(err)) && open_operands(call, NEWEST_RUN, err);
  sqlite3_stmt *row = ok ? database_prepare(&call->database, err, "%s LIMIT 1", sql.data) : NULL;
  buffer_free(&sql);
  if (row && sql_step(row, err)) {
    (as_page ? add_svg_page : add_printable_lines)(&call->out.text, sql_text(row, 0));
  } else if (!err->code) {
    error_set(err, ERROR_USAGE, "there are no temporary buffers to draw");
    error_advise(err, "Without --format, the modules that have some show a peak_step.");
  }
  return sql_finish(row, err);
}

static bool run(Invocation *call, Error *err) {
  const Text format = format_of(call);
  if (text_is(format, "svg") || text_is(format, "html"))
    return draw(call, text_is(format, "html"), err);
  return run_view(call, "memory_viewer", err);
}

const Command memory_viewer_command = {
    .name = "memory_viewer",
    .usage = "PATH... [--module NAME] [--memory-space N]",
    .summary = "show the memory that each program needs",
    .description =
        "Prints the view memory_viewer: the peak of each module, by the compiler's plan.\n"
        "With --format svg or html it draws where and when the temporary buffers live.\n"
        "The views memory_viewer_buffers and memory_viewer_timeline have the details.",
    .examples =
        "xprof-sql memory_viewer logs/\n"
        "xprof-sql memory_viewer_buffers logs/ --module jit_train_step --limit 10\n"
        "xprof-sql memory_viewer logs/ --module jit_train_step -o memory.svg",
    .options = OPTIONS(VIEW_OPTIONS),
    .min_operands = 1,
    .takes_column_options = true,
    .run = run,
};

// `xprof-sql op_profile PATH`: the view of that name, drawn as an indented tree.
#include "command.h"
#include "selection.h"

static const char *const groupings[] = {"program", "category", "provenance", NULL};

static bool choose_grouping(Arguments *arguments, Error *err) {
  size_t grouping = 0;
  if (option_given(arguments, "group-by")) {
    return option_choice(arguments, "group-by", groupings, &grouping, err);
  }
  const Setting by_program = {TEXT_OF("group-by"), groupings[0]};
  return array_push(&arguments->settings, by_program) || fail_no_memory(err);
}

static bool print_tree(Invocation *call, RowStyle *style, Buffer *sql, Error *err) {
  const bool is_preview = call->out.terminal_width && !option_given(&call->arguments, "limit") &&
                          !option_given(&call->arguments, "where");
  Relation view;
  relation_find(TEXT_OF("op_profile"), &view);
  buffer_add_string(sql,
                    "SELECT printf('%*s', 2 * depth, '') || iif(kind = 'root', run, name) AS name, "
                    "time_percent, time_us, nullif(occurrences, 0) AS occurrences, flops_percent, "
                    "hbm_percent FROM xprof_op_profile");
  if (!add_conditions(sql, &view, &call->arguments, OPTIONS(VIEW_OPTIONS), err)) return false;
  if (is_preview) buffer_add_string(sql, " AND coalesce(time_percent >= 1, 1)");
  if (sql->failed) return fail_no_memory(err);

  style->main_columns = "name,time_percent,time_us,flops_percent,hbm_percent";
  if (!open_operands(call, ALL_RUNS, err)) return false;
  RowCount count = {0};
  sqlite3_stmt *rows = database_prepare(&call->database, err, "%s", sql->data);
  if (rows) print_rows(rows, style, &call->out, &count, err);
  if (!sql_finish(rows, err)) return false;
  if (count.printed <= 2 && !count.has_more && !option_given(&call->arguments, "where")) {
    print_note("XProf counts no device op here; `xprof-sql op_stats` has all device time");
  } else if (is_preview) {
    print_note("nodes under 1%% of the time are left out; --limit all prints them");
  }
  return true;
}

static bool run(Invocation *call, Error *err) {
  RowStyle style;
  if (!row_style_read(&style, &call->arguments, &call->out, err) ||
      !choose_grouping(&call->arguments, err)) {
    return false;
  }
  if (style.format != FORMAT_TABLE || option_given(&call->arguments, "columns") ||
      option_given(&call->arguments, "order-by")) {
    return run_view(call, "op_profile", err);
  }
  Buffer sql = {0};
  const bool ok = print_tree(call, &style, &sql, err);
  buffer_free(&sql);
  return ok;
}

const Command op_profile_command = {
    .name = "op_profile",
    .usage = "PATH...",
    .summary = "XProf's op profile, as a tree",
    .description =
        "Draws device time as a tree, with each node's share of the peak FLOP rate and\n"
        "memory bandwidth. --group-by is program (the default), category or provenance.\n"
        "Other formats, --columns and --order-by give the rows of the view op_profile.",
    .examples =
        "xprof-sql op_profile logs/ --group-by category --where 'depth <= 2'\n"
        "xprof-sql op_profile logs/ --format xprof",
    .options = OPTIONS(VIEW_OPTIONS),
    .takes_column_options = true,
    .min_operands = 1,
    .run = run,
};

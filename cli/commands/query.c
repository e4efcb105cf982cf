#include <errno.h>

#include "command.h"
#include "paths.h"

static bool read_standard_input(Buffer *text, Error *err) {
  char chunk[BUFSIZ];
  while (!feof(stdin) && !ferror(stdin))
    buffer_add(text, (Text){chunk, fread(chunk, 1, sizeof chunk, stdin)});
  if (ferror(stdin)) return fail(err, ERROR_UNREADABLE, "cannot read the SQL: %s", strerror(errno));
  if (text->failed) return fail_no_memory(err);
  if (text_find_char(buffer_text(text), '\0') == NOT_FOUND) return true;
  return fail(err, ERROR_USAGE, "standard input is not SQL in UTF-8; the SQL must come last");
}

static bool run_statement(Invocation *call, sqlite3_stmt *statement, const RowStyle *style,
                          Error *err) {
  if (!sqlite3_column_count(statement)) {
    while (sql_step(statement, err)) continue;
    return !err->code;
  }
  RowCount count;
  if (!print_rows(statement, style, &call->out, &count, err)) return false;
  if (!count.printed && !count.has_more)
    explain_no_rows_of_query(&call->database, sqlite3_sql(statement));
  return true;
}

static bool run_statements(Invocation *call, const char *sql, const RowStyle *style, Error *err) {
  size_t count = 0;
  for (sqlite3_stmt *next; (next = database_prepare_next(&call->database, &sql, err)); count++) {
    run_statement(call, next, style, err);
    if (!sql_finish(next, err)) return false;
  }
  return !err->code && (count || fail(err, ERROR_USAGE, "the SQL has no statement"));
}

static bool run(Invocation *call, Error *err) {
  const char *sql = call->arguments.operands.items[--call->arguments.operands.count];
  if (path_exists(sql)) {
    error_set(err, ERROR_USAGE, "the SQL must come last, and '%s' is a path", sql);
    error_advise(err, "Usage: xprof-sql query PATH... SQL. For SQL in a file: query PATH - < FILE");
    return false;
  }
  RowStyle style;
  if (!row_style_read(&style, &call->arguments, &call->out, err)) return false;
  style.keeps_all_columns = true;

  Buffer input = {0};
  const bool is_piped = strcmp(sql, "-") == 0;
  const bool ok = (!is_piped || read_standard_input(&input, err)) &&
                  open_operands(call, ALL_RUNS, err) &&
                  run_statements(call, is_piped ? buffer_text(&input).data : sql, &style, err);
  buffer_free(&input);
  if (!ok && text_starts_with(text_from(err->message), "no profile is open"))
    return fail(err, ERROR_USAGE, "this SQL needs a profile: xprof-sql query PATH... SQL");
  return ok;
}

const Command query_command = {
    .name = "query",
    .usage = "PATH... SQL",
    .summary = "run SQL on the tables and views",
    .description =
        "Runs SQL on the runs of the paths, and prints the rows of each statement.\n"
        "With - for the SQL, reads it from standard input. An export is never changed.",
    .examples =
        "xprof-sql query logs/ \"SELECT op, self_us FROM op_stats LIMIT 5\"\n"
        "xprof-sql query before/ after/ - --format csv < compare.sql",
    .options = OPTIONS(ROW_OPTIONS, HOST_OPTION, OPEN_OPTIONS),
    .min_operands = 1,
    .run = run,
};

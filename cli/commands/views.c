#include "command.h"

static const char list_sql[] =
    "SELECT coalesce(alias, name) AS name,"
    "  CASE WHEN source LIKE 'sql/tools/%' THEN 'tool'"
    "       WHEN source LIKE 'sql/analysis/%' THEN 'analysis' ELSE kind END AS kind,"
    "  substr(text, 1, instr(text, '. ')) AS description "
    "FROM (SELECT *, replace(description, char(10), ' ') || ' ' AS text FROM xprof_schema"
    "      WHERE position = 1) "
    "ORDER BY kind = 'table', 2, 1";

static bool run(Invocation *call, Error *err) {
  RowStyle style;
  return row_style_read(&style, &call->arguments, &call->out, err) &&
         database_open(&call->database, NULL, 0, &(OpenOptions){0}, err) &&
         print_query(&call->database, list_sql, &style, &call->out, err);
}

const Command views_command = {
    .name = "views",
    .usage = "",
    .summary = "list the views and tables",
    .description =
        "Lists the views and tables. A tool says what XProf says, and an analysis goes\n"
        "further. `xprof-sql NAME --help` explains the columns of each.",
    .options = OPTIONS(ROW_OPTIONS),
    .run = run,
};

#include "command.h"
#include "export/file.h"
#include "formats/escape.h"
#include "formats/width.h"

enum { SEVERITY, CODE, MESSAGE, ADVICE, HOSTS };

enum { INDENT = 2, PAGE_WIDTH = 100 };

// Breaks at spaces only, so that paths and flags can be copied.
static void add_paragraph(Buffer *out, const char *label, Text text, size_t width) {
  Buffer printable = {0};
  buffer_add_string(&printable, label);
  add_printable(&printable, text);
  size_t used = 0;
  for (Text rest = buffer_text(&printable), word; text_split(&rest, ' ', &word);) {
    if (used && width && used + 1 + text_width(word) > width) {
      buffer_add_char(out, '\n');
      used = 0;
    }
    const size_t spaces = used ? 1 : INDENT;
    add_spaces(out, spaces);
    buffer_add(out, word);
    used += spaces + text_width(word);
  }
  buffer_add_char(out, '\n');
  out->failed |= printable.failed;
  buffer_free(&printable);
}

static void add_finding(Buffer *out, sqlite3_stmt *row, size_t width) {
  buffer_printf(out, "%s: %s", sql_string(row, SEVERITY), sql_string(row, CODE));
  if (sql_text(row, HOSTS).size) {
    buffer_add_string(out, " on ");
    add_printable(out, sql_text(row, HOSTS));
  }
  buffer_add_char(out, '\n');
  add_paragraph(out, "", sql_text(row, MESSAGE), width);
  if (sql_text(row, ADVICE).size) add_paragraph(out, "Advice: ", sql_text(row, ADVICE), width);
  buffer_add_char(out, '\n');
}

// What many hosts have in common is said once.
static bool print_for_reading(Invocation *call, const RowStyle *style, Error *err) {
  sqlite3_stmt *rows =
      sql_prepare(call->database.db, err,
                  "SELECT severity, code, message, advice,"
                  "  iif(count(host) > 3, count(host) || ' hosts', group_concat(host, ', ')) "
                  "FROM examined GROUP BY 1, 2, 3, 4 ORDER BY min(rowid) LIMIT %lld",
                  (long long)style->limit);
  const size_t width = style->width < PAGE_WIDTH ? style->width : PAGE_WIDTH;
  while (rows && sql_step(rows, err)) add_finding(&call->out.text, rows, width);
  return sql_finish(rows, err);
}

static bool count_severity(sqlite3 *db, const char *severity, int64_t *count, Error *err) {
  return sql_integer(db, count, err, "SELECT count(*) FROM examined WHERE severity = %Q", severity);
}

static void add_count(Buffer *out, int64_t count, const char *noun) {
  buffer_add_int(out, count);
  buffer_printf(out, " %s%s", noun, count == 1 ? "" : "s");
}

static bool is_export(const char *path) {
  ExportSource source;
  Error reported_by_the_doctor = {0};
  const bool found = export_source_open(&source, path, &reported_by_the_doctor) && source.db;
  export_source_close(&source);
  return found;
}

// Into a table, because standard input can be read only once.
static bool examine(Invocation *call, Error *err) {
  Database *database = &call->database;
  const char *path = call->arguments.operands.items[0];
  if (is_export(path)) {
    return open_operands(call, NEWEST_RUN, err) &&
           sql_execute(database->db, err,
                       "CREATE TEMP TABLE examined AS "
                       "SELECT severity, code, message, advice, host FROM xprof_diagnostics");
  }
  return database_open(database, NULL, 0, &(OpenOptions){0}, err) &&
         sql_execute(database->db, err, "CREATE TABLE examined AS SELECT * FROM xprof_doctor(%Q)",
                     path);
}

static bool run(Invocation *call, Error *err) {
  RowStyle style;
  int64_t errors = 0;
  int64_t warnings = 0;
  if (!row_style_read(&style, &call->arguments, &call->out, err) || !examine(call, err) ||
      !count_severity(call->database.db, "error", &errors, err) ||
      !count_severity(call->database.db, "warning", &warnings, err)) {
    return false;
  }
  if (errors) call->status = EXIT_CHECK_FAILED;
  if (style.format != FORMAT_TABLE) {
    return print_query(&call->database, "SELECT * FROM examined", &style, &call->out, err);
  }
  if (!print_for_reading(call, &style, err)) return false;
  Buffer *out = &call->out.text;
  add_count(out, errors, "error");
  buffer_add_string(out, ", ");
  add_count(out, warnings, "warning");
  buffer_add_char(out, '\n');
  return true;
}

const Command doctor_command = {
    .name = "doctor",
    .usage = "PATH",
    .summary = "say why a profile fails or a view is empty",
    .description =
        "Reads every byte of a run, and lists what is wrong with it and what to do.\n"
        "Exits with 1 if it finds an error. Of an export, it lists what was stored.",
    .examples =
        "xprof-sql doctor logs/\n"
        "xprof-sql doctor host0.xplane.pb --format json",
    .options = OPTIONS(ROW_OPTIONS),
    .min_operands = 1,
    .max_operands = 1,
    .run = run,
};

#include <math.h>

#include "formats/printer.h"

static const char *const format_names[] = {
    [FORMAT_TABLE] = "table",
    [FORMAT_CSV] = "csv",
    [FORMAT_TSV] = "tsv",
    [FORMAT_JSON] = "json",
    [FORMAT_MARKDOWN] = "markdown",
    [FORMAT_XPROF] = "xprof",
    [FORMAT_XPROF_CSV] = "xprof-csv",
    NULL,
};

static Format format_of_path(Text path) {
  if (text_ends_with(path, ".gz")) path = text_head(path, path.size - strlen(".gz"));
  if (text_ends_with(path, ".csv")) return FORMAT_CSV;
  if (text_ends_with(path, ".tsv")) return FORMAT_TSV;
  if (text_ends_with(path, ".json")) return FORMAT_JSON;
  return text_ends_with(path, ".md") ? FORMAT_MARKDOWN : FORMAT_TABLE;
}

static bool read_width(RowStyle *style, const Arguments *arguments, const Output *out, Error *err) {
  int64_t width = 0;
  if (out->path || !text_to_int(text_from(getenv("COLUMNS")), &width) || width <= 0)
    width = (int64_t)out->terminal_width;
  if (!option_count(arguments, "width", &width, err)) return false;
  style->width = (size_t)width;
  return true;
}

static bool read_separator(RowStyle *style, const Arguments *arguments, Error *err) {
  const char *given = option_value(arguments, "separator");
  if (!given) return true;
  if (style->format != FORMAT_CSV && style->format != FORMAT_XPROF_CSV)
    return fail(err, ERROR_USAGE, "--separator needs --format csv or --format xprof-csv");
  if (strcmp(given, "tab") == 0 || strcmp(given, "\\t") == 0) given = "\t";
  if (strlen(given) != 1 || !strchr(",;|:^~ \t", *given))
    return fail(err, ERROR_USAGE, "--separator takes one of , ; | : ^ ~ a space or 'tab', not '%s'",
                given);
  style->separator = *given;
  return true;
}

bool row_style_read(RowStyle *style, const Arguments *arguments, const Output *out, Error *err) {
  size_t format = format_of_path(text_from(out->path));
  if (!option_choice(arguments, "format", format_names, &format, err)) return false;
  *style = (RowStyle){.format = (Format)format, .limit = NO_LIMIT, .separator = ','};
  const bool wants_all = text_is(text_from(option_value(arguments, "limit")), "all");
  return (wants_all || option_count(arguments, "limit", &style->limit, err)) &&
         read_width(style, arguments, out, err) && read_separator(style, arguments, err);
}

bool printer_next(Printer *printer) {
  if (printer->is_done) return false;
  const bool has_row =
      output_drain(printer->out, printer->err) && sql_step(printer->statement, printer->err);
  printer->count.has_more = has_row && printer->count.printed == printer->style->limit;
  printer->is_done = !has_row || printer->count.has_more;
  printer->count.printed += !printer->is_done;
  return !printer->is_done;
}

Text printer_column_name(const Printer *printer, int column) {
  return text_from(sqlite3_column_name(printer->statement, column));
}

void add_exact_real(Buffer *out, double value) {
  if (isinf(value)) {
    buffer_add_string(out, value > 0 ? "1e999" : "-1e999");  // A number in both JSON and CSV.
  } else if (fabs(value) < 1e16 && value == trunc(value)) {
    buffer_add_int(out, (int64_t)value);
    buffer_add_string(out, ".0");
  } else {
    buffer_add_real(out, value, 0);
  }
}

void add_exact_value(Buffer *out, sqlite3_stmt *statement, int column) {
  const int type = sqlite3_column_type(statement, column);
  if (type == SQLITE_INTEGER) {
    buffer_add_int(out, sqlite3_column_int64(statement, column));
  } else if (type == SQLITE_FLOAT) {
    add_exact_real(out, sqlite3_column_double(statement, column));
  } else if (type == SQLITE_BLOB) {
    const char *bytes = sqlite3_column_blob(statement, column);
    buffer_add_hex(out, (Text){bytes, bytes ? (size_t)sqlite3_column_bytes(statement, column) : 0});
  }
}

bool print_rows(sqlite3_stmt *statement, const RowStyle *style, Output *out, RowCount *count,
                Error *err) {
  Printer printer = {.statement = statement,
                     .column_count = sqlite3_column_count(statement),
                     .style = style,
                     .out = out,
                     .err = err};
  switch (style->format) {
    case FORMAT_TABLE:
      print_table(&printer);
      break;
    case FORMAT_CSV:
    case FORMAT_TSV:
      print_delimited(&printer);
      break;
    case FORMAT_JSON:
      print_json(&printer);
      break;
    case FORMAT_MARKDOWN:
      print_markdown(&printer);
      break;
    case FORMAT_XPROF:
    case FORMAT_XPROF_CSV:
      return fail(err, ERROR_USAGE, "only XProf's tools, such as hlo_stats, have --format %s",
                  format_names[style->format]);
  }
  if (count) *count = printer.count;
  return err->code == ERROR_NONE && output_flush(out, err);
}

bool print_query(Database *database, const char *sql, const RowStyle *style, Output *out,
                 Error *err) {
  sqlite3_stmt *rows = database_prepare(database, err, "%s", sql);
  if (rows) print_rows(rows, style, out, NULL, err);
  return sql_finish(rows, err);
}

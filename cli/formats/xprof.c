#include "formats/xprof.h"

#include "formats/escape.h"
#include "formats/printer.h"

// The cells of the first table in ?1, header first: (position, value, JSON type).
static const char cells_sql[] =
    "WITH first(path) AS (SELECT iif(?1 LIKE '[%%', '$[0]', '$'))"
    "SELECT key, coalesce(json_extract(value, '$.label'), json_extract(value, '$.id')), 'text'"
    "  FROM first, json_each(?1, first.path || '.cols') "
    "UNION ALL "
    "SELECT cell.key, json_extract(cell.value, '$.v'), json_type(cell.value, '$.v')"
    "  FROM first, json_each(?1, first.path || '.rows') AS line,"
    "    json_each(line.value, '$.c') AS cell";

enum { POSITION, VALUE, TYPE };

// Every field is quoted, and a value reads as Python would print it.
static void add_field(Buffer *out, sqlite3_stmt *cell, char separator) {
  const Text type = sql_text(cell, TYPE);
  if (sqlite3_column_type(cell, VALUE) == SQLITE_TEXT) {
    add_csv_cell(out, sql_text(cell, VALUE), separator, true);
    return;
  }
  buffer_add_char(out, '"');
  if (text_is(type, "true"))
    buffer_add_string(out, "True");
  else if (text_is(type, "false"))
    buffer_add_string(out, "False");
  else
    add_exact_value(out, cell, VALUE);
  buffer_add_char(out, '"');
}

static bool print_csv(sqlite3 *db, Text json, char separator, Output *out, Error *err) {
  sqlite3_stmt *cells = sql_prepare(db, err, cells_sql);
  if (cells) sqlite3_bind_text64(cells, 1, json.data, json.size, SQLITE_STATIC, SQLITE_UTF8);
  bool has_cells = false;
  while (cells && output_drain(out, err) && sql_step(cells, err)) {
    if (has_cells)
      buffer_add_char(&out->text, (char)(sqlite3_column_int(cells, POSITION) ? separator : '\n'));
    add_field(&out->text, cells, separator);
    has_cells = true;
  }
  if (has_cells) buffer_add_char(&out->text, '\n');
  if (!sql_finish(cells, err)) return false;
  if (has_cells || text_is(json, "[]")) return true;
  error_set(err, ERROR_USAGE, "this tool's output is not a table, so XProf has no CSV for it");
  error_advise(err, "Use --format csv for the rows of its view.");
  return false;
}

bool print_xprof_document(sqlite3 *db, Text json, const RowStyle *style, Output *out, Error *err) {
  if (style->format == FORMAT_XPROF_CSV) return print_csv(db, json, style->separator, out, err);
  add_json_document(&out->text, json);
  buffer_add_char(&out->text, '\n');
  return output_drain(out, err);
}

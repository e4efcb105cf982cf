// CSV and TSV: a header, then a line per row.
#include "formats/escape.h"
#include "formats/printer.h"

static void add_separator(Printer *printer, int column) {
  const RowStyle *style = printer->style;
  if (column)
    buffer_add_char(&printer->out->text,
                    (char)(style->format == FORMAT_TSV ? '\t' : style->separator));
}

static void add_text(Printer *printer, Text text) {
  if (printer->style->format == FORMAT_TSV)
    add_tsv_cell(&printer->out->text, text);
  else
    add_csv_cell(&printer->out->text, text, printer->style->separator, false);
}

void print_delimited(Printer *printer) {
  Buffer *out = &printer->out->text;
  for (int column = 0; column < printer->column_count; column++) {
    add_separator(printer, column);
    add_text(printer, printer_column_name(printer, column));
  }
  buffer_add_char(out, '\n');

  while (printer_next(printer)) {
    for (int column = 0; column < printer->column_count; column++) {
      add_separator(printer, column);
      if (sqlite3_column_type(printer->statement, column) == SQLITE_TEXT)
        add_text(printer, sql_text(printer->statement, column));
      else
        add_exact_value(out, printer->statement, column);
    }
    buffer_add_char(out, '\n');
  }
}

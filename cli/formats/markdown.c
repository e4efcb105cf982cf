// A Markdown table, as GitHub reads it.
#include "formats/escape.h"
#include "formats/sheet.h"

static void add_cell(Buffer *out, Text text) {
  buffer_add_string(out, "| ");
  buffer_add(out, text);
  buffer_add_char(out, ' ');
}

static void add_header(const Sheet *sheet, Buffer *out) {
  for (size_t i = 0; i < sheet->column_count; i++) add_cell(out, sheet->columns[i].name.text);
  buffer_add_string(out, "|\n");
  for (size_t i = 0; i < sheet->column_count; i++)
    add_cell(out, sheet->columns[i].is_numeric ? TEXT_OF("--:") : TEXT_OF("---"));
  buffer_add_string(out, "|\n");
}

static void add_rows(const Sheet *sheet, Buffer *out) {
  for (size_t row = 0; row < sheet->row_count; row++) {
    for (size_t i = 0; i < sheet->column_count; i++) add_cell(out, sheet_cell(sheet, row, i)->text);
    buffer_add_string(out, "|\n");
  }
}

void print_markdown(Printer *printer) {
  Sheet sheet;
  if (sheet_open(&sheet, printer, add_markdown)) {
    add_header(&sheet, &printer->out->text);
    do {
      add_rows(&sheet, &printer->out->text);
    } while (sheet_next(&sheet));
  }
  sheet_close(&sheet);
}

// A table for people: aligned columns, or a record per row where that shows more.
#include "formats/escape.h"
#include "formats/layout.h"
#include "formats/width.h"
#include "messages.h"

enum { MOST_LINES_OF_A_VALUE = 12 };

typedef struct TablePrinter {
  Sheet sheet;
  size_t *widths;
  size_t line_width;  // 0 if nothing is cut.
  Buffer *out;
  size_t owed_spaces;  // Written only if something follows them on the line.
  Buffer scratch;
} TablePrinter;

static void add_cell(TablePrinter *table, size_t column, Text text, size_t text_size) {
  const size_t width = table->widths[column];
  const bool is_numeric = table->sheet.columns[column].is_numeric;
  if (!width) return;
  if (!text.size) {
    table->owed_spaces += width + COLUMN_GAP;
    return;
  }
  size_t padding = text_size < width ? width - text_size : 0;
  add_spaces(table->out, table->owed_spaces + (is_numeric ? padding : 0));
  // A number that outgrows its column in a later batch pushes the line out, and stays true.
  if (text_size > width && table->line_width && !is_numeric)
    padding = width - add_cut_to_width(table->out, text, width);
  else
    buffer_add(table->out, text);
  table->owed_spaces = (is_numeric ? 0 : padding) + COLUMN_GAP;
}

static void end_line(TablePrinter *table) {
  buffer_add_char(table->out, '\n');
  table->owed_spaces = 0;
}

// How many bytes of a column's name go on the upper of two lines.
static size_t upper_size(const TablePrinter *table, size_t column) {
  const SheetCell *name = &table->sheet.columns[column].name;
  const size_t width = table->widths[column];
  return width && name->width > width ? layout_name_break(name->text) : 0;
}

static void add_names(TablePrinter *table, bool upper) {
  for (size_t i = 0; i < table->sheet.column_count; i++) {
    const Text name = table->sheet.columns[i].name.text;
    const size_t at = upper_size(table, i);
    const Text part = upper ? text_head(name, at) : text_skip(name, at);
    add_cell(table, i, part, text_width(part));
  }
  end_line(table);
}

static void add_header(TablePrinter *table) {
  bool has_two_lines = false;
  for (size_t i = 0; i < table->sheet.column_count; i++) has_two_lines |= upper_size(table, i) > 0;
  if (has_two_lines) add_names(table, true);
  add_names(table, false);
  for (size_t i = 0; i < table->sheet.column_count; i++) {
    buffer_clear(&table->scratch);
    for (size_t k = 0; k < table->widths[i]; k++) buffer_add_char(&table->scratch, '-');
    add_cell(table, i, buffer_text(&table->scratch), table->scratch.size);
  }
  end_line(table);
}

static void add_lines(TablePrinter *table) {
  add_header(table);
  do {
    for (size_t row = 0; row < table->sheet.row_count; row++) {
      for (size_t i = 0; i < table->sheet.column_count; i++) {
        const SheetCell *cell = sheet_cell(&table->sheet, row, i);
        add_cell(table, i, cell->text, cell->width);
      }
      end_line(table);
    }
  } while (sheet_next(&table->sheet));
}

// Goes on over several lines, breaking at a space where there is one.
static void add_wrapped(TablePrinter *table, Text text, size_t indent) {
  const size_t room = table->line_width > indent ? table->line_width - indent : 1;
  for (int lines = 1; lines < MOST_LINES_OF_A_VALUE; lines++) {
    const Text head = head_of_width(text, room);
    if (head.size == text.size) break;
    const size_t space = text_find_last_char(text_head(text, head.size + 1), ' ');
    const Text line = text_head(head, space);
    buffer_add(table->out, line);
    end_line(table);
    add_spaces(table->out, indent);
    text = text_skip(text, line.size + (space != NOT_FOUND));
  }
  add_cut_to_width(table->out, text, room);
}

static void add_record(TablePrinter *table, size_t row, size_t name_width) {
  for (size_t i = 0; i < table->sheet.column_count; i++) {
    const SheetCell *cell = sheet_cell(&table->sheet, row, i);
    const size_t used = add_cut_to_width(table->out, table->sheet.columns[i].name.text, name_width);
    if (cell->text.size) add_spaces(table->out, name_width - used + COLUMN_GAP);
    add_wrapped(table, cell->text, name_width + COLUMN_GAP);
    end_line(table);
  }
}

static void add_records(TablePrinter *table) {
  size_t name_width = 0;
  for (size_t i = 0; i < table->sheet.column_count; i++)
    if (table->sheet.columns[i].name.width > name_width)
      name_width = table->sheet.columns[i].name.width;
  if (name_width > table->line_width / 2) name_width = table->line_width / 2;
  bool is_first = true;
  do {
    for (size_t row = 0; row < table->sheet.row_count; row++, is_first = false) {
      if (!is_first) end_line(table);
      add_record(table, row, name_width);
    }
  } while (sheet_next(&table->sheet));
}

static bool is_better_as_records(const TablePrinter *table, const RowStyle *style,
                                 size_t left_out) {
  const Sheet *sheet = &table->sheet;
  bool is_cut = false;
  for (size_t i = 0; style->width && i < sheet->column_count; i++)
    is_cut |= table->widths[i] < sheet->columns[i].width;
  if (style->is_prose || sheet->row_count == 1) return left_out || is_cut;
  return left_out && (style->keeps_all_columns || left_out == sheet->column_count);
}

static void add_table(TablePrinter *table, Printer *printer) {
  const size_t count = table->sheet.column_count;
  const size_t left_out = layout_columns(&table->sheet, printer->style, table->widths);
  if (is_better_as_records(table, printer->style, left_out)) {
    add_records(table);
    return;
  }
  add_lines(table);
  if (left_out && !printer->err->code && output_flush(printer->out, printer->err))
    print_note("%zu of %zu columns fit; --columns A,B,... picks others, or all", count - left_out,
               count);
}

void print_table(Printer *printer) {
  TablePrinter table = {.line_width = printer->style->width, .out = &printer->out->text};
  if (sheet_open(&table.sheet, printer, add_printable) && table.sheet.row_count) {
    table.widths = alloc_zeroed(table.sheet.column_count, sizeof *table.widths);
    if (table.widths) add_table(&table, printer);
    table.out->failed |= !table.widths || table.scratch.failed;
  }
  free(table.widths);
  buffer_free(&table.scratch);
  sheet_close(&table.sheet);
}

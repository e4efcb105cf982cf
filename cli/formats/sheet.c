#include "formats/sheet.h"

#include "base/number.h"
#include "formats/width.h"

enum {
  BATCH_ROWS = 1000,
  SIGNIFICANT_DIGITS = 4,
  MAX_DECIMALS = 4,
  MAX_DIGITS = 7,
  DIGITS_IF_TINY = 2
};

// From here up a double no longer holds every digit before the point.
static const double largest_in_full = 1e15;

// Makes the scratch buffer's text the cell's.
static bool keep_scratch(Sheet *sheet, Arena *arena, SheetCell *cell) {
  cell->text = buffer_text(&sheet->scratch);
  cell->width = text_width(cell->text);
  const bool ok = !sheet->scratch.failed && arena_keep(arena, &cell->text);
  buffer_clear(&sheet->scratch);
  return ok || fail_no_memory(sheet->printer->err);
}

// A real number gets its text later, when its column is known.
static bool read_cell(Sheet *sheet, int column) {
  sqlite3_stmt *row = sheet->printer->statement;
  SheetCell cell = {.type = sqlite3_column_type(row, column)};
  if (cell.type == SQLITE_FLOAT) {
    cell.number = sqlite3_column_double(row, column);
  } else if (cell.type != SQLITE_NULL) {
    if (cell.type == SQLITE_TEXT)
      sheet->escape(&sheet->scratch, sql_text(row, column));
    else
      add_exact_value(&sheet->scratch, row, column);
    if (!keep_scratch(sheet, &sheet->texts, &cell)) return false;
  }
  return array_push(&sheet->cells, cell) || fail_no_memory(sheet->printer->err);
}

static bool read_batch(Sheet *sheet) {
  arena_free(&sheet->texts);
  sheet->texts = (Arena){0};
  sheet->cells.count = 0;
  for (sheet->row_count = 0; sheet->row_count < BATCH_ROWS && printer_next(sheet->printer);
       sheet->row_count++)
    for (int column = 0; column < sheet->printer->column_count; column++)
      if (!read_cell(sheet, column)) return false;
  return sheet->printer->err->code == ERROR_NONE;
}

static bool is_exact_with(double value, int decimals) {
  const double scaled = value * pow(10, decimals);
  return fabs(scaled - round(scaled)) <= 1e-12 * fabs(scaled);
}

// Enough for a typical value to show its significant digits, and no more than any value has or
// the largest has room for.
static int choose_decimals(const Sheet *sheet, size_t column) {
  double sum_of_logs = 0;
  double count = 0;
  double largest = 0;
  int most_needed = 0;
  for (size_t row = 0; row < sheet->row_count; row++) {
    const double size = fabs(sheet_cell(sheet, row, column)->number);
    if (size == 0 || size >= largest_in_full) continue;
    sum_of_logs += log10(size);
    count++;
    largest = fmax(largest, size);
    while (most_needed < MAX_DECIMALS && !is_exact_with(size, most_needed)) most_needed++;
  }
  if (count == 0) return 0;
  const int64_t typical_digits = max_int(0, (int64_t)floor(sum_of_logs / count) + 1);
  const int64_t largest_digits = (int64_t)floor(log10(largest)) + 1;
  const int64_t wanted = min_int(SIGNIFICANT_DIGITS - typical_digits, MAX_DIGITS - largest_digits);
  return (int)max_int(0, min_int(wanted, most_needed));
}

// What is not zero never reads as zero.
static void add_rounded(Buffer *out, double value, int decimals) {
  if (fabs(value) >= largest_in_full)
    buffer_add_real(out, value, SIGNIFICANT_DIGITS);
  else if (value != 0 && fabs(value) * pow(10, decimals) < 1)
    buffer_add_real(out, value, DIGITS_IF_TINY);
  else
    buffer_printf(out, "%.*f", decimals, value);  // The program stays in the C locale.
}

static bool round_numbers(Sheet *sheet) {
  for (size_t i = 0; i < sheet->cells.count; i++) {
    SheetCell *cell = &sheet->cells.items[i];
    if (cell->type != SQLITE_FLOAT) continue;
    add_rounded(&sheet->scratch, cell->number, sheet->columns[i % sheet->column_count].decimals);
    if (!keep_scratch(sheet, &sheet->texts, cell)) return false;
  }
  return true;
}

static void describe_column(Sheet *sheet, size_t index) {
  SheetColumn *column = &sheet->columns[index];
  bool has_number = false;
  bool has_text = false;
  bool varies = sheet->row_count == 1;
  for (size_t row = 0; row < sheet->row_count; row++) {
    const SheetCell *cell = sheet_cell(sheet, row, index);
    has_number |= cell->type == SQLITE_INTEGER || cell->type == SQLITE_FLOAT;
    has_text |= cell->type == SQLITE_TEXT || cell->type == SQLITE_BLOB;
    varies |= !text_equal(cell->text, sheet_cell(sheet, 0, index)->text);
    if (cell->width > column->width) column->width = cell->width;
  }
  column->is_numeric = has_number && !has_text;
  column->is_dull = !varies || !column->width;
}

bool sheet_open(Sheet *sheet, Printer *printer, void (*escape)(Buffer *out, Text text)) {
  const size_t count = (size_t)printer->column_count;
  *sheet = (Sheet){.printer = printer, .escape = escape, .column_count = count};
  sheet->columns = alloc_zeroed(count, sizeof *sheet->columns);
  if (!sheet->columns) return fail_no_memory(printer->err);
  if (!read_batch(sheet)) return false;
  for (size_t i = 0; i < count; i++) {
    escape(&sheet->scratch, printer_column_name(printer, (int)i));
    if (!keep_scratch(sheet, &sheet->names, &sheet->columns[i].name)) return false;
    sheet->columns[i].decimals = choose_decimals(sheet, i);
  }
  if (!round_numbers(sheet)) return false;
  for (size_t i = 0; i < count; i++) describe_column(sheet, i);
  return true;
}

bool sheet_next(Sheet *sheet) {
  return read_batch(sheet) && round_numbers(sheet) && sheet->row_count;
}

void sheet_close(Sheet *sheet) {
  free(sheet->columns);
  array_free(&sheet->cells);
  arena_free(&sheet->names);
  arena_free(&sheet->texts);
  buffer_free(&sheet->scratch);
}

// Rows made ready for people to read: numbers rounded alike down a column, and text printable.
//
// It holds one batch of rows at a time, so that a result of any length streams. The first batch
// decides how each column looks.
#pragma once

#include "base/arena.h"
#include "formats/printer.h"

typedef struct SheetCell {
  Text text;  // NO_TEXT for NULL.
  size_t width;
  int type;  // SQLite's.
  double number;
} SheetCell;

typedef struct SheetColumn {
  SheetCell name;
  size_t width;     // Of the widest cell.
  int decimals;     // Of its real numbers.
  bool is_numeric;  // It has numbers and nothing else.
  bool is_dull;     // Its cells are all empty, or several and all the same.
} SheetColumn;

typedef struct Sheet {
  Printer *printer;
  void (*escape)(Buffer *out, Text text);
  SheetColumn *columns;
  size_t column_count;
  ARRAY(SheetCell) cells;
  size_t row_count;
  Arena names;
  Arena texts;
  Buffer scratch;
} Sheet;

// Reads the first batch, which may have no rows. Close the sheet even if this fails.
bool sheet_open(Sheet *sheet, Printer *printer, void (*escape)(Buffer *out, Text text));

// Reads the next batch. False at the end, and on failure, which sets the printer's error.
bool sheet_next(Sheet *sheet);

void sheet_close(Sheet *sheet);

static inline SheetCell *sheet_cell(const Sheet *sheet, size_t row, size_t column) {
  return &sheet->cells.items[row * sheet->column_count + column];
}

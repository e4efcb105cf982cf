// What the formats share. Others use rows.h.
#pragma once

#include "formats/rows.h"

typedef struct Printer {
  sqlite3_stmt *statement;
  int column_count;
  const RowStyle *style;
  Output *out;
  RowCount count;
  bool is_done;
  Error *err;
} Printer;

// Moves to the next row. False at the end or the limit, and on failure, which sets `err->code`.
bool printer_next(Printer *printer);

Text printer_column_name(const Printer *printer, int column);

// With every digit, as Python prints a float: 1.0, 0.1, 1e-07.
void add_exact_real(Buffer *out, double value);

// A value of the current row that is not text: a number in full, a BLOB in hex, NULL as nothing.
void add_exact_value(Buffer *out, sqlite3_stmt *statement, int column);

// Each prints all rows. A failure sets `err->code`.
void print_delimited(Printer *printer);
void print_json(Printer *printer);
void print_markdown(Printer *printer);
void print_table(Printer *printer);

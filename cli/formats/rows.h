// Prints the rows of a query in the format that the user asked for.
#pragma once

#include "database.h"
#include "output.h"

// clang-format off
#define FORMAT_OPTION \
    {"format", "NAME", "table, csv, tsv, json or markdown; a tool also has xprof, xprof-csv", 'f'}
#define ROW_OPTIONS FORMAT_OPTION, \
    {"limit", "N", "print at most N rows, or 'all'", 'n'}, \
    {"width", "N", "fit a table into N columns; 0 shows everything"}, \
    {"separator", "CHAR", "what CSV has in place of the comma"}, \
    OUTPUT_OPTION
// clang-format on

typedef enum Format {
  FORMAT_TABLE,
  FORMAT_CSV,
  FORMAT_TSV,
  FORMAT_JSON,
  FORMAT_MARKDOWN,
  FORMAT_XPROF,  // print_rows refuses these two: they are documents, not rows.
  FORMAT_XPROF_CSV,
} Format;

#define NO_LIMIT INT64_MAX

typedef struct RowStyle {
  Format format;
  int64_t limit;
  size_t width;  // That a table must fit; 0 for any.
  char separator;
  const char *main_columns;  // "a,b,c": those that a table keeps when not all fit. May be NULL.
  bool keeps_all_columns;    // A table too wide even when cut is printed as records.
  bool is_prose;             // So is one whose text would be cut.
} RowStyle;

// Reads whichever of ROW_OPTIONS were given. The default format follows the output's suffix.
bool row_style_read(RowStyle *style, const Arguments *arguments, const Output *out, Error *err);

typedef struct RowCount {
  int64_t printed;
  bool has_more;  // The limit left rows out.
} RowCount;

// Steps through the statement, and leaves it for the caller to finalize. `count` may be NULL.
bool print_rows(sqlite3_stmt *statement, const RowStyle *style, Output *out, RowCount *count,
                Error *err);

bool print_query(Database *database, const char *sql, const RowStyle *style, Output *out,
                 Error *err);

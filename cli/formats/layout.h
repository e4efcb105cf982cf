// Decides which columns of a sheet a table shows, and how wide.
//
// When not all fit, names go on two lines, long text is cut, and then columns are left out: first
// those that say nothing, and last the style's main columns.
#pragma once

#include "formats/sheet.h"

enum { COLUMN_GAP = 2 };

// Fills in a width for each column, 0 for one that is left out. Returns how many are left out.
size_t layout_columns(const Sheet *sheet, const RowStyle *style, size_t *widths);

// Where to break a name that is wider than its column; 0 if it has no place to break at.
size_t layout_name_break(Text name);

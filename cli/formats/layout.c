#include "formats/layout.h"

#include "formats/width.h"

enum {
  NARROW_TEXT = 14,       // Text is cut to this before a column is left out.
  COMFORTABLE_TEXT = 40,  // The main columns get this before others are shown.
  WIDEST_PADDING = 100,   // With no width to fit, one long cell should not pad all others.
};

typedef struct Layout {
  const Sheet *sheet;
  size_t *widths;
  size_t room;
} Layout;

static size_t smaller(size_t a, size_t b) { return a < b ? a : b; }
static size_t larger(size_t a, size_t b) { return a > b ? a : b; }

size_t layout_name_break(Text name) {
  size_t best = 0;
  for (size_t at = 1; at < name.size; at++) {
    const bool can_break = name.data[at - 1] == '_' || name.data[at - 1] == ' ';
    if (can_break && larger(at, name.size - at) < larger(best, name.size - best)) best = at;
  }
  return best;
}

static size_t full_width(const SheetColumn *column) {
  return larger(1, larger(column->width, column->name.width));
}

static size_t least_width(const SheetColumn *column) {
  const Text name = column->name.text;
  const size_t at = layout_name_break(name);
  const size_t name_width =
      larger(text_width(text_head(name, at)), text_width(text_skip(name, at)));
  const size_t cell_width =
      column->is_numeric ? column->width : smaller(column->width, NARROW_TEXT);
  return larger(1, larger(smaller(name_width, COMFORTABLE_TEXT), cell_width));
}

static size_t comfortable_width(const SheetColumn *column) {
  return larger(least_width(column), smaller(column->width, COMFORTABLE_TEXT));
}

typedef size_t WidthRule(const SheetColumn *column);

static void show(Layout *layout, size_t index, size_t width) {
  if (layout->widths[index] || width + COLUMN_GAP > layout->room) return;
  layout->widths[index] = width;
  layout->room -= width + COLUMN_GAP;
}

static void show_all_that_fit(Layout *layout, WidthRule *width_of, bool dull_too) {
  for (size_t i = 0; i < layout->sheet->column_count; i++) {
    const SheetColumn *column = &layout->sheet->columns[i];
    if (dull_too || !column->is_dull) show(layout, i, width_of(column));
  }
}

// The first says what a row is about, so it may take a third of the room.
static void show_named(Layout *layout, const char *names, bool dull_too) {
  size_t allowance = layout->room / 3;
  for (Text rest = text_from(names), name; text_split(&rest, ',', &name); allowance = 0) {
    for (size_t i = 0; i < layout->sheet->column_count; i++) {
      const SheetColumn *column = &layout->sheet->columns[i];
      if (text_equal(column->name.text, name) && column->width && (dull_too || !column->is_dull))
        show(layout, i, larger(least_width(column), smaller(column->width, allowance)));
    }
  }
}

// Shares out the room evenly among the columns whose cells are wider than they are.
static void widen(Layout *layout, size_t most) {
  for (bool grew = true; grew;) {
    grew = false;
    for (size_t i = 0; i < layout->sheet->column_count && layout->room; i++) {
      const SheetColumn *column = &layout->sheet->columns[i];
      const size_t wanted = smaller(most, column->width);
      if (!layout->widths[i] || layout->widths[i] >= wanted) continue;
      layout->widths[i]++;
      layout->room--;
      grew = true;
    }
  }
}

static void unbreak_names(Layout *layout) {
  for (size_t i = 0; i < layout->sheet->column_count; i++) {
    const size_t width = layout->sheet->columns[i].name.width;
    const size_t now = layout->widths[i];
    if (!now || width <= now || width - now > layout->room) continue;
    layout->widths[i] = width;
    layout->room -= width - now;
  }
}

static size_t comfortable_total(const Sheet *sheet) {
  size_t total = 0;
  for (size_t i = 0; i < sheet->column_count; i++)
    total += comfortable_width(&sheet->columns[i]) + COLUMN_GAP;
  return total;
}

size_t layout_columns(const Sheet *sheet, const RowStyle *style, size_t *widths) {
  if (!style->width) {
    for (size_t i = 0; i < sheet->column_count; i++)
      widths[i] = smaller(full_width(&sheet->columns[i]), WIDEST_PADDING);
    return 0;
  }
  // The last column needs no gap after it.
  Layout layout = {.sheet = sheet, .widths = widths, .room = style->width + COLUMN_GAP};
  const bool has_to_choose = style->main_columns && comfortable_total(sheet) > layout.room;
  if (has_to_choose) {
    show_named(&layout, "run,host,device", false);
    show_named(&layout, style->main_columns, true);
  } else {
    show_all_that_fit(&layout, least_width, false);
    show_all_that_fit(&layout, least_width, true);
  }
  widen(&layout, COMFORTABLE_TEXT);
  unbreak_names(&layout);
  if (has_to_choose) show_all_that_fit(&layout, comfortable_width, false);
  widen(&layout, SIZE_MAX);

  size_t left_out = 0;
  for (size_t i = 0; i < sheet->column_count; i++) left_out += !widths[i];
  return left_out;
}

#include "tables/adapter/row_heap.h"

#include "base/interrupt.h"
#include "tables/adapter/value.h"

enum { ROWS_PER_CHECK = 4096 };

// As SQLite sees it: with any invalid UTF-8 repaired. `scratch` is a pair.
static Value shown_value(const Column *column, const HostRow *row, Buffer *scratch) {
  Cell cell = {.scratch = &scratch[0], .host = row->host};
  if (scratch[0].failed || scratch[1].failed) return cell.value;  // It is reported later.
  buffer_clear(&scratch[0]);
  const Value value = column_stored_value(column, row->row, &cell);
  if (value.type != VALUE_TEXT || text_is_utf8(value.text)) return value;
  buffer_clear(&scratch[1]);
  buffer_add_utf8(&scratch[1], value.text);
  return text_value(buffer_text(&scratch[1]));
}

static int compare_column(RowHeap *heap, const Column *column, const HostRow *a, const HostRow *b) {
  if (column->storage == STORED_INT64) {  // NO_INT is the least, as NULL is.
    return COMPARE(*(const int64_t *)((const char *)a->row + column->offset),
                   *(const int64_t *)((const char *)b->row + column->offset));
  }
  if (a->host == b->host && (column->storage == STORED_RUN || column->storage == STORED_HOST))
    return 0;
  // The values of a stored column are of one type, or NULL.
  const Value x = shown_value(column, a, &heap->scratch[0]);
  const Value y = shown_value(column, b, &heap->scratch[2]);
  if (x.type != y.type || x.type == VALUE_NULL) return COMPARE(x.type, y.type);
  if (x.type == VALUE_INTEGER) return COMPARE(x.integer, y.integer);
  return x.type == VALUE_REAL ? COMPARE(x.real, y.real) : text_compare(x.text, y.text);
}

static bool precedes(RowHeap *heap, const HostRow *a, const HostRow *b) {
  for (size_t i = 0; i < heap->filter->term_count; i++) {
    const OrderTerm *term = &heap->filter->terms[i];
    const int order = compare_column(heap, term->column, a, b);
    if (order) return term->descending ? order > 0 : order < 0;
  }
  return a->position < b->position;
}

// Puts `row` in the place `at`, or as far below it as it belongs.
static void sink(RowHeap *heap, size_t at, HostRow row) {
  HostRow *rows = heap->rows.items;
  for (size_t child; (child = 2 * at + 1) < heap->rows.count; at = child) {
    child += child + 1 < heap->rows.count && precedes(heap, &rows[child + 1], &rows[child]);
    if (!precedes(heap, &rows[child], &row)) break;
    rows[at] = rows[child];
  }
  rows[at] = row;
}

static bool had_memory(const RowHeap *heap, Error *err) {
  for (size_t i = 0; i < COUNT_OF(heap->scratch); i++) {
    if (heap->scratch[i].failed) return fail_no_memory(err);
  }
  return true;
}

bool row_heap_add(RowHeap *heap, Host *host, void *row, Error *err) {
  return array_push(&heap->rows, (HostRow){host, row, heap->rows.count}) || fail_no_memory(err);
}

bool row_heap_arrange(RowHeap *heap, Error *err) {
  for (size_t at = heap->rows.count / 2; at > 0; at--) {
    if (at % ROWS_PER_CHECK == 0 && !interrupt_check(err)) return false;
    sink(heap, at - 1, heap->rows.items[at - 1]);
  }
  return had_memory(heap, err);
}

bool row_heap_take(RowHeap *heap, HostRow *first, Error *err) {
  *first = (HostRow){0};
  if (heap->rows.count == 0) return true;
  *first = heap->rows.items[0];
  heap->rows.count--;
  sink(heap, 0, heap->rows.items[heap->rows.count]);
  return had_memory(heap, err);
}

void row_heap_free(RowHeap *heap) {
  array_free(&heap->rows);
  for (size_t i = 0; i < COUNT_OF(heap->scratch); i++) buffer_free(&heap->scratch[i]);
}

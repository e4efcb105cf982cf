// Gives the rows of an array table in the order of a plan. It is a heap, so a query that stops at
// the first few rows sorts no others.
#pragma once

#include "tables/adapter/plan.h"

typedef struct HostRow {
  Host *host;
  void *row;
  size_t position;  // Equal rows keep their order, as in SQLite's own sort.
} HostRow;

// It starts zeroed but for `filter`.
typedef struct RowHeap {
  const Filter *filter;
  ARRAY(HostRow) rows;
  Buffer scratch[4];
} RowHeap;

// All rows are added, then arranged once, then taken. Each returns false on failure.
bool row_heap_add(RowHeap *heap, Host *host, void *row, Error *err);
bool row_heap_arrange(RowHeap *heap, Error *err);
bool row_heap_take(RowHeap *heap, HostRow *first, Error *err);  // Its row is NULL at the end.

void row_heap_free(RowHeap *heap);

// The rows of an array table on one host, and the indexes that look-ups have asked for.
#pragma once

#include "tables/adapter/plan.h"

typedef struct RowWalk {
  Rows rows;
  const uint32_t *chain;  // NULL to take every row.
  size_t next;
} RowWalk;

bool row_cache_has(const Host *host, const Table *table);

// Computes the rows of each host that lacks them, in parallel.
bool row_cache_fill(Host *const *hosts, size_t count, const Table *table, Error *err);

// Starts on the rows that may match the filter. The host's cache must have been filled.
bool row_walk_start(RowWalk *walk, Host *host, const Filter *filter, Error *err);

// NULL at the end.
static inline void *row_walk_next(RowWalk *walk) {
  const size_t row = walk->next;
  if (row >= walk->rows.count) return NULL;
  walk->next = walk->chain ? walk->chain[row] : row + 1;
  return (char *)walk->rows.items + row * walk->rows.stride;
}

// Gives the type and times of a scan's events in bulk, for passes that want nothing else.
//
//   while (spans_next(spans, &scan)) use_all(spans->items, spans->count);
#pragma once

#include "xspace/briefs.h"

typedef struct Spans {
  size_t count;
  Brief items[MAX_BRIEFS];
  Layouts *layouts;
} Spans;

// Of an aggregate, which has no start; NO_INT otherwise.
static inline int64_t span_occurrences(const Brief *span) {
  return span->present ? span->stats[0] : NO_INT;
}

// NULL when out of memory. It serves scans that pick no stats.
Spans *spans_new(void);
void spans_free(Spans *spans);

// False at the end, and on failure, which sets `scan->failed`.
bool spans_next(Spans *spans, Scan *scan);

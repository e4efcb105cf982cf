// Finds the parent of each span of a line, in memory that grows with the depth alone.
// The spans must come by start, the longer of two first. A zeroed Nester is ready to use.
#pragma once

#include "base/array.h"
#include "base/number.h"

typedef struct OpenSpan {
  int64_t start_ps;
  int64_t end_ps;
  int64_t covered_until_ps;  // By its children so far.
  uint64_t tag;              // The caller's.
} OpenSpan;

typedef struct Nester {
  ARRAY(OpenSpan) open;
  bool out_of_order;  // Set by a span that breaks the order; the results are then worthless.
} Nester;

// What a span takes from its parent's self time: the part that no earlier child covers.
typedef struct Nested {
  uint64_t parent_tag;
  int64_t taken_ps;  // 0 if it has no parent.
} Nested;

// Afterwards `open` holds the span's ancestors, then the span. False when out of memory.
static inline bool nester_open(Nester *nester, int64_t start_ps, int64_t end_ps, uint64_t tag,
                               Nested *out) {
  *out = (Nested){0};
  if (nester->open.count) {
    const OpenSpan *last = array_last(&nester->open);
    nester->out_of_order |=
        start_ps < last->start_ps || (start_ps == last->start_ps && end_ps > last->end_ps);
  }
  while (nester->open.count && array_last(&nester->open)->end_ps < end_ps) nester->open.count--;
  if (nester->open.count) {
    OpenSpan *parent = array_last(&nester->open);
    const int64_t from_ps = max_int(start_ps, parent->covered_until_ps);
    *out = (Nested){parent->tag, max_int(end_ps, from_ps) - from_ps};
    parent->covered_until_ps = max_int(end_ps, parent->covered_until_ps);
  }
  return array_push(&nester->open, (OpenSpan){start_ps, end_ps, start_ps, tag});
}

// For self times alone: an instant takes no time wherever it lies, so it need not be in order.
static inline bool nester_add(Nester *nester, int64_t start_ps, int64_t duration_ps, uint64_t tag,
                              Nested *out) {
  *out = (Nested){0};
  return duration_ps <= 0 || nester_open(nester, start_ps, start_ps + duration_ps, tag, out);
}

static inline void nester_free(Nester *nester) { array_free(&nester->open); }

// Reads events in time order: by start, then the longer first, then as stored.
#pragma once

#include "xspace/scan.h"

// A scan of one line in time order. A line that is stored that way costs no memory.
//   if (!sorted_scan_start(&sorted, line, &picker, err)) ...
//   while (sorted_scan_next(&sorted)) use(&sorted.scan.event);
//   return sorted_scan_finish(&sorted);
typedef struct SortedScan {
  Scan scan;
  uint32_t *order;  // NULL if the line is sorted.
  uint32_t next;
} SortedScan;

// The scan must be zeroed or finished. Finish it after a failure too.
bool sorted_scan_start(SortedScan *sorted, const Line *line, const StatPicker *picker, Error *err);
bool sorted_scan_next(SortedScan *sorted);
bool sorted_scan_finish(SortedScan *sorted);

// All lines of a plane at once. A zeroed one has no lines yet.
typedef struct MergedScan {
  ARRAY(SortedScan *) lines;
  ARRAY(SortedScan *) heap;
  bool started;
} MergedScan;

bool merged_scan_add(MergedScan *merged, const Line *line, const StatPicker *picker, Error *err);

// The scan that is on the next event; NULL at the end, and on failure.
const Scan *merged_scan_next(MergedScan *merged);
bool merged_scan_finish(MergedScan *merged);

static inline int compare_spans(int64_t a_start, int64_t a_length, int64_t b_start,
                                int64_t b_length) {
  return a_start != b_start ? (a_start < b_start ? -1 : 1)
                            : (a_length < b_length) - (a_length > b_length);
}

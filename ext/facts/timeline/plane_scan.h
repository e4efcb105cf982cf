// Reads the events of some lines in the order in which XProf derives others from them: by start,
// then the shorter first. It takes 8 bytes for each event, and 32 while it starts.
#pragma once

#include "xspace/scan.h"

typedef struct PlaneScan {
  Scan *scans;  // By line.
  size_t line_count;
  struct EventPlace *order;
  size_t count;
  size_t next;
} PlaneScan;

// Passes over derived lines unless `with_derived`. Finish the scan after a failure too.
bool plane_scan_start(PlaneScan *scan, const Line *lines, size_t line_count, bool with_derived,
                      const StatPicker *picker, Error *err);

// The scan that is on the next event; NULL at the end, and on failure.
const Scan *plane_scan_next(PlaneScan *scan);
bool plane_scan_finish(PlaneScan *scan);

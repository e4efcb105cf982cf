// Decodes events in bulk, down to a few numbers each, faster than scan_next.
//
// The events of a line differ in their numbers, but few differ in where those lie. So each layout
// is parsed once, and the events that match it are read with no parsing at all. That takes AVX2 and
// BMI2; without them there are no briefs, and the same loop gives the same events:
//
//   do {
//     while ((count = scan_briefs(&scan, layouts, briefs))) use_all(briefs, count);
//   } while (scan_next(&scan) && use(&scan.event));
#pragma once

#include "xspace/scan.h"

enum { BRIEF_STATS = 4, MAX_BRIEFS = 128 };

typedef struct Brief {
  int64_t start_ps;
  int64_t duration_ps;
  int64_t stats[BRIEF_STATS];  // The first that the scan picks: their bits, if present.
  uint32_t type;
  uint32_t present;  // Bit i: it has `stats[i]`.
} Brief;

// The layouts seen by scans that all have the same picker, or none.
typedef struct Layouts Layouts;

#define STAT_KIND_BIT(kind) (1U << (kind))

// `kinds` has, for each stat, the STAT_KIND_BITs of the numbers that it may be. It is NULL if no
// stats are picked. The caller frees the result, which is NULL when out of memory.
Layouts *layouts_new(const unsigned kinds[BRIEF_STATS]);

// Moves the scan over up to MAX_BRIEFS events, the last of which has index `next_index - 1`. It
// stops at the end of the window and before any event that a Brief cannot stand for: a long one, an
// aggregate, a malformed one, or one with other picked stats. It never fails.
size_t scan_briefs(Scan *scan, Layouts *layouts, Brief *briefs);

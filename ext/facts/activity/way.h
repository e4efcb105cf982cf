// Which steps of a schedule can run between two others, given its loops and conditionals.
#pragma once

#include "facts/activity/schedule.h"

// The positions [start, end).
typedef struct Stretch {
  uint32_t start;
  uint32_t end;
} Stretch;

// What runs between two kernels: one stretch, and a second if the way leads round a loop.
typedef struct Way {
  Stretch parts[2];
  uint32_t from;
  uint32_t to;
  bool turns;
} Way;

// Either position may be NO_INDEX, for the start or the end of the capture.
Way way_between(const Schedule *schedule, uint32_t from, uint32_t to);

// One whole turn of the loop around a step, which ends with that step.
Way way_round(const Schedule *schedule, uint32_t from);

typedef enum Odds {
  ODDS_SKIPPED,  // The step is in a branch that was not taken,
  ODDS_OPEN,     // or in one of which nothing is known.
  ODDS_RAN,
} Odds;

// Whether the step at a position within `way->parts[part]` ran.
Odds way_odds(const Schedule *schedule, const Way *way, size_t part, uint32_t position);

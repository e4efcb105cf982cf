// Why the devices were idle: each gap with its cause, and the sums by cause.
#pragma once

#include "xspace/profile.h"

typedef struct IdleGap {
  Text device;
  int64_t step;  // NO_INT outside the steps.
  int64_t start_ps;
  int64_t duration_ps;
  int64_t gaps;
  const char *cause;
  Text evidence;
} IdleGap;

typedef ARRAY(IdleGap) IdleGaps;

typedef struct IdleTotal {
  Text device;
  const char *cause;
  Text evidence;
  int64_t gaps;
  int64_t duration_ps;
  int64_t longest_ps;
  int64_t before_steps_ps;
} IdleTotal;

typedef struct Idle {
  ARRAY(IdleTotal) totals;
  ARRAY(uint32_t) total_of_gap;  // For the gaps of each device in turn.
} Idle;

const Idle *idle_of(Profile *profile, Error *err);

// A fact of its own, since most queries want only the totals.
const IdleGaps *idle_gaps_of(Profile *profile, Error *err);

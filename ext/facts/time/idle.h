// Why the devices were idle: each gap with its cause, and the sums by cause.
#pragma once

#include "xspace/profile.h"

typedef struct IdleGap {
  Text device;
  int64_t step;  // NO_INT outside the steps.
  bool before_steps;
  int64_t start_ps;
  int64_t duration_ps;
  int64_t gaps;
  const char *cause;
  Text evidence;
} IdleGap;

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
  ARRAY(IdleGap) gaps;
  ARRAY(IdleTotal) totals;
} Idle;

const Idle *idle_of(Profile *profile, Error *err);

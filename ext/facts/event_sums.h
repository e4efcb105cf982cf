// The time of all events of a host, summed by plane, line and name.
#pragma once

#include "xspace/profile.h"

typedef struct EventSum {
  Text plane;
  Text line;
  Text name;
  Text display_name;
  int64_t occurrences;
  int64_t total_ps;
  int64_t self_ps;
  int64_t min_ps;  // These two are NO_INT if all its events are aggregates.
  int64_t max_ps;
} EventSum;

typedef ARRAY(EventSum) EventSums;

const EventSums *event_sums_of(Profile *profile, Error *err);

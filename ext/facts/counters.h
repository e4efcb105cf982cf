// The readings of hardware performance counters.
#pragma once

#include "xspace/profile.h"

typedef struct Counter {
  int64_t chip;
  Text kernel;
  int64_t sample;
  Text name;
  uint64_t value;
  Text description;  // These two are never absent.
  Text sets;
} Counter;

typedef struct Counters {
  ARRAY(Counter) list;  // In file order.
  Interner texts;
} Counters;

const Counters *counters_of(Profile *profile, Error *err);

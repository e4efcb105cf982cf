// A set of instants, given as stretches of time that may overlap. A zeroed one is empty.
#pragma once

#include <stdint.h>

#include "base/array.h"

typedef struct Stretch {
  int64_t start_ps;
  int64_t end_ps;
} Stretch;

typedef struct Stretches {
  ARRAY(Stretch) list;
  int64_t *covered_before;  // By index in `list`, and one more; set by stretches_seal.
} Stretches;

// Both return false when out of memory. Sealing ends the adding, and is quickest after adding in
// time order. It leaves `list` ascending and disjoint.
bool stretches_add(Stretches *stretches, Stretch stretch);
bool stretches_seal(Stretches *stretches);

// How much of `span` a sealed set covers.
int64_t stretches_within(const Stretches *stretches, Stretch span);

void stretches_free(Stretches *stretches);

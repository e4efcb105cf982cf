// Sorts as XProf does. It uses GNU's std::sort, which is not stable, and on real profiles the order
// in which that leaves equal events decides which row a derived event is drawn on. So this takes
// the same steps: Musser's introsort, with the same pivots.
#pragma once

#include "base/error.h"
#include "base/text.h"

typedef struct SortItem {
  int64_t key;
  int64_t second_key;
  uint32_t line;
  uint32_t index;
} SortItem;

// Ascending by the two keys. It fails only if it is interrupted.
bool xprof_sort(SortItem *items, size_t count, Error *err);

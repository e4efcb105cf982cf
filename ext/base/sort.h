// A sort that can be interrupted, for arrays that grow with the number of events.
#pragma once

#include <stddef.h>

#include "base/error.h"

typedef int (*Compare)(const void *, const void *);

// As qsort. After a failure every item is still there, in some order.
bool sort_items(void *items, size_t count, size_t item_size, Compare compare, Error *err);

#define array_sort_long(array, compare, err) \
  sort_items((array)->items, (array)->count, sizeof *(array)->items, compare, err)

// Growable arrays. A zeroed one is empty and ready to use.
//
//   typedef ARRAY(Gap) Gaps;
//   if (!array_push(&gaps, gap)) return fail_no_memory(err);
//
// The macros evaluate the array more than once.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdlib.h>

#define ARRAY(Item)  \
  struct {           \
    Item *items;     \
    size_t count;    \
    size_t capacity; \
  }

// Makes room for `extra` more items.
#define array_reserve(array, extra)                                                        \
  ((array)->capacity - (array)->count >= (size_t)(extra) ||                                \
   ((array)->items = array_grow((array)->items, &(array)->capacity, (array)->count, extra, \
                                sizeof *(array)->items),                                   \
    (array)->items && (array)->capacity - (array)->count >= (size_t)(extra)))

// Variadic, so that the item can be a compound literal.
#define array_push(array, ...) \
  (array_reserve(array, 1) && ((array)->items[(array)->count] = (__VA_ARGS__), ++(array)->count))

#define array_last(array) (&(array)->items[(array)->count - 1])

#define array_sort(array, compare)                                                             \
  ((array)->count > 1 ? qsort((array)->items, (array)->count, sizeof *(array)->items, compare) \
                      : (void)0)

#define array_free(array) \
  (free((array)->items), (array)->items = NULL, (array)->count = (array)->capacity = 0)

// Returns the larger block, or `items` with `capacity` unchanged when out of memory.
void *array_grow(void *items, size_t *capacity, size_t count, size_t extra, size_t item_size);

// calloc that never mistakes a count of zero for a failure.
static inline void *alloc_zeroed(size_t count, size_t item_size) {
  return calloc(count ? count : 1, item_size);
}

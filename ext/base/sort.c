#include "base/sort.h"

#include <stdlib.h>
#include <string.h>

#include "base/interrupt.h"

enum { ITEMS_PER_CHECK = 1 << 14 };

typedef struct Sorter {
  size_t item_size;
  Compare compare;
  char *spare;  // Room for half of the items.
  Error *err;
} Sorter;

// Merges the sorted ranges [out, right) and [right, end).
static bool merge(const Sorter *sorter, char *out, const char *right, const char *end) {
  const size_t size = sorter->item_size;
  if (sorter->compare(right - size, right) <= 0) return true;
  const char *left = memcpy(sorter->spare, out, (size_t)(right - out));
  bool ok = true;
  for (size_t moved = 1; ok && out < right && right < end; moved++, out += size) {
    const char **next = sorter->compare(left, right) <= 0 ? &left : &right;
    memcpy(out, *next, size);
    *next += size;
    ok = moved % ITEMS_PER_CHECK != 0 || interrupt_check(sorter->err);
  }
  memcpy(out, left, (size_t)(right - out));
  return ok;
}

static bool sort_range(const Sorter *sorter, char *items, size_t count) {
  if (count <= ITEMS_PER_CHECK) {
    qsort(items, count, sorter->item_size, sorter->compare);
    return interrupt_check(sorter->err);
  }
  char *middle = items + count / 2 * sorter->item_size;
  return sort_range(sorter, items, count / 2) && sort_range(sorter, middle, count - count / 2) &&
         merge(sorter, items, middle, items + count * sorter->item_size);
}

bool sort_items(void *items, size_t count, size_t item_size, Compare compare, Error *err) {
  if (count <= ITEMS_PER_CHECK) {
    if (count > 1) qsort(items, count, item_size, compare);
    return true;
  }
  const Sorter sorter = {item_size, compare, malloc(count / 2 * item_size), err};
  const bool ok = sorter.spare ? sort_range(&sorter, items, count) : fail_no_memory(err);
  free(sorter.spare);
  return ok;
}

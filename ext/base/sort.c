#include "base/sort.h"

#include <stdlib.h>
#include <string.h>

#include "base/interrupt.h"

enum { ITEMS_PER_CHECK = 1 << 14, WIDE_ITEM = 128 };

typedef struct Sorter {
  size_t item_size;
  Compare compare;
  char *spare;  // Room for half of the items; with handles, for one.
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

typedef struct Handle {
  char *item;
  Compare compare;  // qsort passes no context.
} Handle;

static int compare_handles(const void *left, const void *right) {
  const Handle *a = left;
  return a->compare(a->item, ((const Handle *)right)->item);
}

// Moves each item once, a cycle at a time. The first of a cycle waits in `spare`.
static bool follow_handles(const Sorter *sorter, char *items, Handle *handles, size_t count) {
  const size_t size = sorter->item_size;
  bool ok = true;
  for (size_t start = 0, moved = 0; ok && start < count; start++) {
    char *const first = items + start * size;
    if (handles[start].item == first) continue;
    memcpy(sorter->spare, first, size);
    Handle *handle = &handles[start];
    char *hole = first;
    while (ok && handle->item != first) {
      char *next = handle->item;
      handle->item = memcpy(hole, next, size);
      hole = next;
      handle = &handles[(size_t)(hole - items) / size];
      ok = ++moved % ITEMS_PER_CHECK != 0 || interrupt_check(sorter->err);
    }
    handle->item = memcpy(hole, sorter->spare, size);
  }
  return ok;
}

// Merging wide items would take room for half of them again.
static bool sort_by_handles(char *items, size_t count, size_t item_size, Compare compare,
                            Error *err) {
  const Sorter sorter = {item_size, compare, malloc(item_size), err};
  Handle *handles = calloc(count, sizeof *handles);
  bool ok = (sorter.spare && handles) || fail_no_memory(err);
  for (size_t i = 0; ok && i < count; i++) handles[i] = (Handle){items + i * item_size, compare};
  ok = ok && sort_items(handles, count, sizeof *handles, compare_handles, err) &&
       follow_handles(&sorter, items, handles, count);
  free(handles);
  free(sorter.spare);
  return ok;
}

bool sort_items(void *items, size_t count, size_t item_size, Compare compare, Error *err) {
  if (count <= ITEMS_PER_CHECK) {
    if (count > 1) qsort(items, count, item_size, compare);
    return true;
  }
  if (item_size >= WIDE_ITEM) return sort_by_handles(items, count, item_size, compare, err);
  const Sorter sorter = {item_size, compare, malloc(count / 2 * item_size), err};
  const bool ok = sorter.spare ? sort_range(&sorter, items, count) : fail_no_memory(err);
  free(sorter.spare);
  return ok;
}

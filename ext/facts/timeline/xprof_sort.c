#include "facts/timeline/xprof_sort.h"

#include "base/interrupt.h"

enum { SHORT_RANGE = 16, MOST_SPLITS = 128 };

typedef struct Unsorted {
  SortItem *items;
  size_t count;
  size_t splits_left;
} Unsorted;

static bool is_less(const SortItem *a, const SortItem *b) {
  return a->key != b->key ? a->key < b->key : a->second_key < b->second_key;
}

static void swap(SortItem *a, SortItem *b) {
  const SortItem first = *a;
  *a = *b;
  *b = first;
}

static void insertion_sort(SortItem *items, size_t count) {
  for (size_t i = 1; i < count; i++) {
    const SortItem item = items[i];
    size_t at = i;
    for (; at > 0 && is_less(&item, &items[at - 1]); at--) items[at] = items[at - 1];
    items[at] = item;
  }
}

// Moves the hole at `top` down to a leaf, then lets `item` rise from there.
static void fill_hole(SortItem *heap, size_t count, size_t top, SortItem item) {
  size_t hole = top;
  for (size_t child = 2 * hole + 1; child < count; hole = child, child = 2 * hole + 1) {
    if (child + 1 < count && !is_less(&heap[child + 1], &heap[child])) child++;
    heap[hole] = heap[child];
  }
  for (; hole > top && is_less(&heap[(hole - 1) / 2], &item); hole = (hole - 1) / 2) {
    heap[hole] = heap[(hole - 1) / 2];
  }
  heap[hole] = item;
}

static bool heap_sort(SortItem *items, size_t count, Error *err) {
  for (size_t i = count / 2; i > 0; i--) fill_hole(items, count, i - 1, items[i - 1]);
  for (size_t last = count - 1; last > 0; last--) {
    if (last % 4096 == 0 && !interrupt_check(err)) return false;
    const SortItem item = items[last];
    items[last] = items[0];
    fill_hole(items, last, 0, item);
  }
  return true;
}

static SortItem *median(SortItem *a, SortItem *b, SortItem *c) {
  if (is_less(a, b)) {
    if (is_less(b, c)) return b;
    return is_less(a, c) ? c : a;
  }
  if (is_less(a, c)) return a;
  return is_less(b, c) ? c : b;
}

// Returns where the upper part begins.
static size_t split(SortItem *items, size_t count) {
  swap(items, median(&items[1], &items[count / 2], &items[count - 1]));
  for (size_t low = 1, high = count - 1;; low++, high--) {
    while (is_less(&items[low], items)) low++;
    while (is_less(items, &items[high])) high--;
    if (low >= high) return low;
    swap(&items[low], &items[high]);
  }
}

bool xprof_sort(SortItem *items, size_t count, Error *err) {
  Unsorted stack[MOST_SPLITS] = {{items, count, 0}};
  for (size_t rest = count; rest > 1; rest /= 2) stack[0].splits_left += 2;
  for (size_t depth = 1; depth > 0;) {
    const Unsorted range = stack[--depth];
    if (range.count <= SHORT_RANGE) {
      insertion_sort(range.items, range.count);
    } else if (range.splits_left == 0) {
      if (!heap_sort(range.items, range.count, err)) return false;
    } else {
      if (range.count > 4096 && !interrupt_check(err)) return false;
      const size_t cut = split(range.items, range.count);
      stack[depth++] = (Unsorted){range.items, cut, range.splits_left - 1};
      stack[depth++] = (Unsorted){range.items + cut, range.count - cut, range.splits_left - 1};
    }
  }
  return true;
}

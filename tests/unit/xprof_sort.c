#include "facts/timeline/xprof_sort.h"

#include "support/unit.h"

enum { COUNT = 5000 };

// Sorts, checks the order, and returns a digest of where each item went.
static uint32_t sorted_digest(SortItem *items) {
  Error err = {0};
  for (uint32_t i = 0; i < COUNT; i++) items[i].index = i;
  if (!xprof_sort(items, COUNT, &err)) return 0;
  uint32_t digest = items[0].index;
  for (size_t i = 1; i < COUNT; i++) {
    if (items[i - 1].key > items[i].key) return 0;
    digest = digest * 31 + items[i].index;
  }
  return digest;
}

// The digests are those of libstdc++'s std::sort on the same keys.
TEST(equal_keys_end_up_where_gnu_sort_leaves_them) {
  static SortItem items[COUNT];
  for (int i = 0; i < COUNT; i++) items[i] = (SortItem){.key = i * 7919 % 100};
  CHECK_INT(sorted_digest(items), 1031087744);
}

// Keys that rise and then fall defeat the pivots, so that it falls back on heapsort.
TEST(so_do_they_after_too_many_splits) {
  static SortItem items[COUNT];
  for (int i = 0; i < COUNT; i++) items[i] = (SortItem){.key = i < COUNT / 2 ? i : COUNT - i};
  CHECK_INT(sorted_digest(items), 661439612);
}

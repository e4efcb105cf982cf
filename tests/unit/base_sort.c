#include <stdlib.h>

#include "base/interrupt.h"
#include "base/number.h"
#include "base/sort.h"
#include "support/unit.h"

enum { COUNT = 70001, PRIME = 7919, WIDE = 33 };

static size_t comparisons, most_comparisons, checks_left;

static int compare_numbers(const void *a, const void *b) {
  comparisons++;
  return COMPARE(*(const int *)a, *(const int *)b);
}

static bool count_down(void *context) {
  (void)context;
  if (comparisons > most_comparisons) most_comparisons = comparisons;
  comparisons = 0;
  return checks_left-- == 0;
}

// Sorts the numbers below COUNT, shuffled, until that many checks have passed. An item is `width`
// integers, of which the first and the last hold its number.
static bool sort_shuffled(int *numbers, size_t width, size_t checks, Error *err) {
  for (size_t i = 0; i < COUNT; i++) {
    numbers[i * width] = numbers[i * width + width - 1] = (int)(i * PRIME % COUNT);
  }
  checks_left = checks;
  comparisons = most_comparisons = 0;
  const Interrupt before = interrupt_swap((Interrupt){count_down});
  const bool sorted = sort_items(numbers, COUNT, width * sizeof *numbers, compare_numbers, err);
  interrupt_swap(before);
  return sorted;
}

static void check_sort(size_t width) {
  static int numbers[COUNT * WIDE];
  Error err;
  size_t checks = 0;
  for (; !sort_shuffled(numbers, width, checks, &err); checks++) {
    CHECK_INT(err.code, ERROR_INTERRUPTED);
    CHECK_INT(comparisons, 0);
    bool seen[COUNT] = {false};
    for (size_t i = 0; i < COUNT; i++) seen[numbers[i * width]] = true;
    CHECK(!memchr(seen, false, COUNT));
  }
  for (size_t i = 0; i < COUNT; i++) {
    CHECK_INT(numbers[i * width], i);
    CHECK_INT(numbers[i * width + width - 1], i);
  }
  // An unbroken sort would take over a million.
  CHECK(checks > 0 && most_comparisons < 250000);
}

TEST(a_sort_stops_at_any_check_and_loses_nothing) { check_sort(1); }

TEST(so_does_one_of_wide_items) { check_sort(WIDE); }

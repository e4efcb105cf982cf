#include <stdlib.h>

#include "base/interrupt.h"
#include "base/number.h"
#include "base/sort.h"
#include "support/unit.h"

enum { COUNT = 70001, PRIME = 7919 };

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

// Sorts the numbers below COUNT, shuffled, until that many checks have passed.
static bool sort_shuffled(int *numbers, size_t checks, Error *err) {
  for (int i = 0; i < COUNT; i++) numbers[i] = i * PRIME % COUNT;
  checks_left = checks;
  comparisons = most_comparisons = 0;
  const Interrupt before = interrupt_swap((Interrupt){count_down});
  const bool sorted = sort_items(numbers, COUNT, sizeof *numbers, compare_numbers, err);
  interrupt_swap(before);
  return sorted;
}

TEST(a_sort_stops_at_any_check_and_loses_nothing) {
  static int numbers[COUNT];
  Error err;
  size_t checks = 0;
  for (; !sort_shuffled(numbers, checks, &err); checks++) {
    CHECK_INT(err.code, ERROR_INTERRUPTED);
    CHECK_INT(comparisons, 0);
    bool seen[COUNT] = {false};
    for (int i = 0; i < COUNT; i++) seen[numbers[i]] = true;
    CHECK(!memchr(seen, false, COUNT));
  }
  for (int i = 0; i < COUNT; i++) CHECK_INT(numbers[i], i);
  // An unbroken sort would take over a million.
  CHECK(checks > 0 && most_comparisons < 250000);
}

#include "facts/step_db/stretches.h"

#include "base/number.h"

static bool absorb(Stretch *earlier, Stretch later) {
  if (later.start_ps < earlier->start_ps || later.start_ps > earlier->end_ps) return false;
  earlier->end_ps = max_int(earlier->end_ps, later.end_ps);
  return true;
}

bool stretches_add(Stretches *stretches, Stretch stretch) {
  if (stretch.start_ps >= stretch.end_ps) return true;
  if (stretches->list.count && absorb(array_last(&stretches->list), stretch)) return true;
  return array_push(&stretches->list, stretch);
}

static int by_start(const void *left, const void *right) {
  return COMPARE(((const Stretch *)left)->start_ps, ((const Stretch *)right)->start_ps);
}

bool stretches_seal(Stretches *stretches) {
  Stretch *items = stretches->list.items;
  const size_t added = stretches->list.count;
  size_t sorted = 1;
  while (sorted < added && by_start(&items[sorted - 1], &items[sorted]) <= 0) sorted++;
  if (sorted < added) array_sort(&stretches->list, by_start);

  size_t count = 0;
  for (size_t i = 0; i < added; i++) {
    if (!count || !absorb(&items[count - 1], items[i])) items[count++] = items[i];
  }
  stretches->list.count = count;

  int64_t *covered = alloc_zeroed(count + 1, sizeof *covered);
  for (size_t i = 0; covered && i < count; i++) {
    covered[i + 1] = covered[i] + items[i].end_ps - items[i].start_ps;
  }
  stretches->covered_before = covered;
  return covered;
}

static int64_t covered_until(const Stretches *stretches, int64_t time_ps) {
  size_t low = 0;
  size_t high = stretches->list.count;
  while (low < high) {
    const size_t middle = low + (high - low) / 2;
    if (stretches->list.items[middle].start_ps < time_ps) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  const int64_t excess = low ? max_int(0, stretches->list.items[low - 1].end_ps - time_ps) : 0;
  return stretches->covered_before[low] - excess;
}

int64_t stretches_within(const Stretches *stretches, Stretch span) {
  return covered_until(stretches, span.end_ps) - covered_until(stretches, span.start_ps);
}

void stretches_free(Stretches *stretches) {
  array_free(&stretches->list);
  free(stretches->covered_before);
}

#include "facts/time/host_waits.h"

#include "base/number.h"

static int compare_waits(const void *left, const void *right) {
  const HostWait *a = left;
  const HostWait *b = right;
  if (a->start_ps != b->start_ps) return COMPARE(a->start_ps, b->start_ps);
  return a->end_ps != b->end_ps ? COMPARE(b->end_ps, a->end_ps) : text_compare(a->name, b->name);
}

static void merge(HostWaitList *list) {
  array_sort(list, compare_waits);
  size_t kept = 0;
  int64_t longest_ps = 0;
  for (size_t i = 0; i < list->count; i++) {
    const HostWait wait = list->items[i];
    if (kept == 0 || wait.start_ps >= list->items[kept - 1].end_ps) {
      list->items[kept++] = wait;
      longest_ps = 0;
    }
    HostWait *joined = &list->items[kept - 1];
    joined->end_ps = max_int(joined->end_ps, wait.end_ps);
    if (wait.end_ps - wait.start_ps > longest_ps) {
      longest_ps = wait.end_ps - wait.start_ps;
      joined->name = wait.name;
    }
  }
  list->count = kept;
}

void host_waits_merge(HostWaits *waits) {
  for (size_t i = 0; i < WAIT_CAUSES; i++) merge(&waits->by_cause[i]);
}

static size_t first_ending_from(const HostWaitList *list, int64_t time_ps) {
  size_t low = 0;
  for (size_t high = list->count; low < high;) {
    const size_t middle = low + (high - low) / 2;
    if (list->items[middle].end_ps < time_ps) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low;
}

// How much of the gap one kind of wait fills, and the name of the wait that fills most.
static int64_t fill(const HostWaitList *list, Cause cause, int64_t start_ps, int64_t end_ps,
                    Text *name) {
  int64_t total_ps = 0;
  int64_t most_ps = 0;
  for (size_t i = first_ending_from(list, start_ps);
       i < list->count && list->items[i].start_ps < end_ps; i++) {
    const HostWait *wait = &list->items[i];
    // A compiler that tunes kernels runs them in between.
    if (cause != CAUSE_COMPILE && !ends_in_time(wait->end_ps, start_ps, end_ps)) continue;
    const int64_t overlap_ps = min_int(wait->end_ps, end_ps) - max_int(wait->start_ps, start_ps);
    total_ps += overlap_ps;
    if (overlap_ps > most_ps) {
      most_ps = overlap_ps;
      *name = wait->name;
    }
  }
  return total_ps;
}

Verdict host_waits_filling(const HostWaits *waits, int64_t start_ps, int64_t end_ps) {
  Verdict longest = {CAUSE_UNKNOWN, NO_TEXT};
  int64_t longest_ps = 0;
  int64_t total_ps = 0;
  for (int cause = 0; cause < WAIT_CAUSES; cause++) {
    Text name = NO_TEXT;
    const int64_t filled_ps = fill(&waits->by_cause[cause], cause, start_ps, end_ps, &name);
    total_ps += filled_ps;
    if (filled_ps > longest_ps) {
      longest_ps = filled_ps;
      longest = (Verdict){cause, name};
    }
  }
  return total_ps >= (end_ps - start_ps) / 2 ? longest : (Verdict){CAUSE_UNKNOWN, NO_TEXT};
}

const HostWait *host_sync_before(const HostWaits *waits, int64_t start_ps, int64_t end_ps) {
  const HostWaitList *syncs = &waits->by_cause[CAUSE_SYNC];
  const size_t index = first_ending_from(syncs, start_ps);
  if (index == syncs->count) return NULL;
  const HostWait *sync = &syncs->items[index];
  return sync->start_ps <= start_ps && ends_in_time(sync->end_ps, start_ps, end_ps) ? sync : NULL;
}

void host_waits_free(HostWaits *waits) {
  for (size_t i = 0; i < WAIT_CAUSES; i++) array_free(&waits->by_cause[i]);
}

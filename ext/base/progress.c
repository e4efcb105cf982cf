#include "base/progress.h"

#include <stdatomic.h>

static _Thread_local ProgressWatcher current_watcher;

ProgressWatcher progress_swap(ProgressWatcher watcher) {
  const ProgressWatcher before = current_watcher;
  current_watcher = watcher;
  return before;
}

void progress_report(size_t done, size_t count) {
  if (current_watcher && count > 1) current_watcher(done, count);
}

typedef struct Tally {
  Task task;
  void *context;
  size_t count;
  atomic_size_t done;
} Tally;

static bool run_and_report(void *context, size_t index, Error *err) {
  Tally *tally = context;
  if (!tally->task(tally->context, index, err)) return false;
  progress_report(atomic_fetch_add(&tally->done, 1) + 1, tally->count);
  return true;
}

bool parallel_for_hosts(size_t count, Task task, void *context, Error *err) {
  Tally tally = {task, context, count};
  return parallel_for(count, run_and_report, &tally, err);
}

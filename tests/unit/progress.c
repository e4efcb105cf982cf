#include "base/progress.h"

#include "support/unit.h"

static size_t reports;
static size_t last_done;
static _Thread_local size_t own_tasks;

static void watch(size_t done, size_t count) {
  CHECK(done > last_done && done <= count);
  last_done = done;
  reports++;
}

static bool count_task(void *context, size_t index, Error *err) {
  (void)context;
  (void)index;
  (void)err;
  own_tasks++;
  return true;
}

TEST(only_the_watched_thread_reports_and_not_for_one_host) {
  Error err = {0};
  CHECK(progress_swap(watch) == NULL);
  CHECK(parallel_for_hosts(1, count_task, NULL, &err));
  CHECK(reports == 0);
  CHECK(parallel_for_hosts(1000, count_task, NULL, &err));
  CHECK(reports == own_tasks - 1);
  CHECK(progress_swap(NULL) == watch);
}

// Tasks run on other threads, where a failed CHECK could not end the test: they only record.
#include <stdlib.h>

#include "base/interrupt.h"
#include "base/lazy.h"
#include "base/number.h"
#include "base/os_thread.h"
#include "base/parallel.h"
#include "support/unit.h"

enum { TASKS = 40 };

static void at_every_width(void (*check)(void)) {
  static const char *const widths[] = {"1", "2", "7"};
  for (size_t i = 0; i < COUNT_OF(widths); i++) {
    CHECK_INT(setenv("XPROF_THREADS", widths[i], 1), 0);
    CHECK_INT(parallel_width(), widths[i][0] - '0');
    check();
  }
  CHECK_INT(unsetenv("XPROF_THREADS"), 0);
}

static bool count_call(void *calls, size_t index, Error *err) {
  (void)err;
  ((atomic_int *)calls)[index]++;
  return true;
}

static bool count_row_of_calls(void *calls, size_t row, Error *err) {
  return parallel_for(TASKS, count_call, (atomic_int *)calls + row * TASKS, err);
}

static void check_nested_loops(void) {
  Error err;
  atomic_int calls[TASKS * TASKS] = {0};
  CHECK(parallel_for(0, count_call, calls, &err));
  CHECK(parallel_for(TASKS, count_row_of_calls, calls, &err));
  for (size_t i = 0; i < COUNT_OF(calls); i++) CHECK_INT(calls[i], 1);
}

TEST(nested_loops_run_each_task_once) { at_every_width(check_nested_loops); }

typedef struct Handover {
  atomic_bool inner_has_started;
  atomic_bool inner_was_helped;
} Handover;

// Each waits a little, until a task has run on another thread.
static bool await_help(void *context, size_t index, Error *err) {
  (void)index, (void)err;
  Handover *handover = context;
  handover->inner_has_started = true;
  if (parallel_worker() != 0) handover->inner_was_helped = true;
  if (!handover->inner_was_helped) thread_sleep_us(1000);
  return true;
}

static bool work_long_or_briefly(void *context, size_t index, Error *err) {
  Handover *handover = context;
  if (index == 0) return parallel_for(20000, await_help, handover, err);
  while (!handover->inner_has_started) thread_sleep_us(100);
  return true;
}

TEST(a_core_that_comes_free_joins_a_loop_under_way) {
  Error err;
  Handover handover = {0};
  CHECK_INT(setenv("XPROF_THREADS", "2", 1), 0);
  CHECK(parallel_for(2, work_long_or_briefly, &handover, &err));
  CHECK(handover.inner_was_helped);
  CHECK_INT(unsetenv("XPROF_THREADS"), 0);
}

static bool fail_from_the_third(void *context, size_t index, Error *err) {
  (void)context;
  if (index == 2) thread_sleep_us(5000);  // Lets later tasks fail first.
  return index < 2 || fail(err, ERROR_CORRUPT, "task %zu", index);
}

static void check_first_failure(void) {
  Error err;
  CHECK(!parallel_for(TASKS, fail_from_the_third, NULL, &err));
  CHECK_STRING(err.message, "task 2");
}

TEST(the_lowest_failing_task_is_reported) { at_every_width(check_first_failure); }

static bool after_a_few_checks(void *checks) { return ++*(int *)checks > 3; }

static bool work_until_interrupted(void *context, size_t index, Error *err) {
  (void)context;
  (void)index;
  while (interrupt_check(err)) thread_sleep_us(100);
  return false;
}

static void check_interrupt(void) {
  Error err;
  int checks = 0;
  const Interrupt before = interrupt_swap((Interrupt){after_a_few_checks, &checks});
  const bool finished = parallel_for(TASKS, work_until_interrupted, NULL, &err);
  interrupt_swap(before);
  CHECK(!finished);
  CHECK_INT(err.code, ERROR_INTERRUPTED);
  CHECK(interrupt_check(&err));
}

TEST(an_interrupt_reaches_every_thread) { at_every_width(check_interrupt); }

typedef struct Shared {
  Lazy lazy;
  int builds;
  Lock lock;
  int count;
} Shared;

static bool build_at_the_second_try(void *context, Error *err) {
  thread_sleep_us(1000);
  return ++((Shared *)context)->builds > 1 || fail_no_memory(err);
}

static bool use_shared(void *context, size_t index, Error *err) {
  (void)index;
  Shared *shared = context;
  if (!lazy_run(&shared->lazy, build_at_the_second_try, shared, err)) return false;
  lock_acquire(&shared->lock);
  const int count = shared->count;
  thread_sleep_us(10);
  shared->count = count + 1;
  lock_release(&shared->lock);
  return true;
}

static void check_lazy_and_lock(void) {
  Error err;
  Shared shared = {0};
  CHECK(!use_shared(&shared, 0, &err));
  CHECK(!lazy_is_done(&shared.lazy));
  CHECK(parallel_for(TASKS, use_shared, &shared, &err));
  CHECK(lazy_is_done(&shared.lazy));
  CHECK_INT(shared.builds, 2);
  CHECK_INT(shared.count, TASKS);
}

TEST(lazy_work_is_retried_until_it_succeeds_once) { at_every_width(check_lazy_and_lock); }

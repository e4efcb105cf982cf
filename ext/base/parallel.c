#include "base/parallel.h"

#include <stdatomic.h>
#include <stdlib.h>

#include "base/interrupt.h"
#include "base/os_thread.h"
#include "base/text.h"
#include "base/wait.h"

enum { MAX_THREADS = 64 };

// Shared by a call and the calls nested in it.
typedef struct Team {
  atomic_int spare_cores;
  atomic_bool interrupted;
} Team;

typedef struct Loop {
  Task task;
  void *context;
  Team *team;
  size_t count;
  atomic_size_t next;
  atomic_size_t running_helpers;
  struct Worker *workers;  // The first is the caller, who alone uses these three.
  size_t most_workers;
  size_t started;
} Loop;

typedef struct Worker {
  Loop *loop;
  Thread *thread;
  size_t failed_index;
  Error error;
} Worker;

static _Thread_local Team *current_team;
static _Thread_local size_t current_worker;

size_t parallel_worker(void) { return current_worker; }

size_t parallel_width(void) {
  uint64_t width = 0;
  if (!text_to_uint(text_from(getenv("XPROF_THREADS")), &width) || width == 0) {
    width = os_core_count();
  }
  return width < MAX_THREADS ? width : MAX_THREADS;
}

static void start_helpers(Loop *loop);

static void work(Worker *worker) {
  Loop *loop = worker->loop;
  for (size_t index; (index = atomic_fetch_add(&loop->next, 1)) < loop->count;) {
    if (worker == loop->workers) start_helpers(loop);
    if (loop->task(loop->context, index, &worker->error) && interrupt_check(&worker->error)) {
      continue;
    }
    // Lower indexes are already taken, and run to their end.
    worker->failed_index = index;
    atomic_store(&loop->next, loop->count);
  }
}

static bool team_is_interrupted(void *team) { return atomic_load(&((Team *)team)->interrupted); }

static void help(void *argument) {
  Worker *worker = argument;
  current_team = worker->loop->team;
  current_worker = (size_t)(worker - worker->loop->workers);
  interrupt_swap((Interrupt){team_is_interrupted, current_team});
  work(worker);
  atomic_fetch_add(&current_team->spare_cores, 1);
  atomic_fetch_sub(&worker->loop->running_helpers, 1);
}

static bool take_spare_core(Team *team) {
  int spare = atomic_load(&team->spare_cores);
  while (spare > 0 && !atomic_compare_exchange_weak(&team->spare_cores, &spare, spare - 1))
    continue;
  return spare > 0;
}

// Before each task, since a core that an outer call had may have come free.
static void start_helpers(Loop *loop) {
  while (loop->started < loop->most_workers && atomic_load(&loop->next) < loop->count &&
         take_spare_core(loop->team)) {
    Worker *worker = &loop->workers[loop->started];
    atomic_fetch_add(&loop->running_helpers, 1);
    worker->thread = thread_start(help, worker);
    if (worker->thread) {
      loop->started++;
    } else {
      loop->most_workers = loop->started;
      atomic_fetch_sub(&loop->running_helpers, 1);
      atomic_fetch_add(&loop->team->spare_cores, 1);
    }
  }
}

// Only the host's own thread may ask the host about interrupts, so it asks while it waits.
static void await_helpers(Loop *loop) {
  atomic_fetch_add(&loop->team->spare_cores, 1);
  for (Wait wait = {0}; atomic_load(&loop->running_helpers); wait_a_little(&wait)) {
    Error ignored;
    if (!interrupt_check(&ignored)) atomic_store(&loop->team->interrupted, true);
  }
  atomic_fetch_sub(&loop->team->spare_cores, 1);
}

static bool run_workers(Loop *loop, Error *err) {
  Worker *workers = loop->workers;
  for (size_t i = 0; i < loop->most_workers; i++) {
    workers[i].loop = loop;
    workers[i].failed_index = SIZE_MAX;
  }
  work(&workers[0]);
  await_helpers(loop);

  const Worker *first = &workers[0];
  for (size_t i = 1; i < loop->started; i++) {
    thread_join(workers[i].thread);
    if (workers[i].failed_index < first->failed_index) first = &workers[i];
  }
  if (first->failed_index == SIZE_MAX) return true;
  *err = first->error;
  return false;
}

static bool run_in_team(size_t width, size_t count, Task task, void *context, Error *err) {
  const size_t worker_count = count < width ? count : width;
  Worker *workers = calloc(worker_count ? worker_count : 1, sizeof *workers);
  if (!workers) return fail_no_memory(err);

  Team *const outer_team = current_team;
  Team own_team = {.spare_cores = (int)parallel_width() - 1};
  current_team = outer_team ? outer_team : &own_team;
  Loop loop = {.task = task,
               .context = context,
               .team = current_team,
               .count = count,
               .workers = workers,
               .most_workers = worker_count,
               .started = 1};
  const bool ok = run_workers(&loop, err);
  current_team = outer_team;
  free(workers);
  return ok;
}

bool parallel_for_on(size_t width, size_t count, Task task, void *context, Error *err) {
  if (count == 0) return true;
  const size_t outer_worker = current_worker;
  current_worker = 0;
  const bool ok =
      count == 1 ? task(context, 0, err) : run_in_team(width, count, task, context, err);
  current_worker = outer_worker;
  return ok;
}

bool parallel_for(size_t count, Task task, void *context, Error *err) {
  return parallel_for_on(count > 1 ? parallel_width() : 1, count, task, context, err);
}

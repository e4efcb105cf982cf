#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#include "base/os_thread.h"

// musl and macOS give threads too little stack for deeply nested HLO.
enum { STACK_BYTES = 4 << 20 };

struct Thread {
  pthread_t handle;
  void (*run)(void *);
  void *argument;
};

static void *enter(void *argument) {
  const Thread *thread = argument;
  thread->run(thread->argument);
  return NULL;
}

Thread *thread_start(void (*run)(void *), void *argument) {
  Thread *thread = malloc(sizeof *thread);
  pthread_attr_t attributes;
  if (!thread || pthread_attr_init(&attributes) != 0) {
    free(thread);
    return NULL;
  }
  *thread = (Thread){.run = run, .argument = argument};
  (void)pthread_attr_setstacksize(&attributes, STACK_BYTES);

  // The host's signal handlers must run on its own threads.
  sigset_t all;
  sigset_t before;
  sigfillset(&all);
  (void)pthread_sigmask(SIG_SETMASK, &all, &before);
  const int status = pthread_create(&thread->handle, &attributes, enter, thread);
  (void)pthread_sigmask(SIG_SETMASK, &before, NULL);
  (void)pthread_attr_destroy(&attributes);
  if (status == 0) return thread;
  free(thread);
  return NULL;
}

void thread_join(Thread *thread) {
  (void)pthread_join(thread->handle, NULL);
  free(thread);
}

void thread_sleep_us(unsigned microseconds) {
  const struct timespec pause = {microseconds / 1000000, (long)(microseconds % 1000000) * 1000};
  (void)nanosleep(&pause, NULL);
}

size_t os_core_count(void) {
#ifdef CPU_COUNT
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) == 0) return (size_t)CPU_COUNT(&allowed);
#endif
  const long online = sysconf(_SC_NPROCESSORS_ONLN);
  return online > 0 ? (size_t)online : 1;
}

uint32_t os_process_id(void) { return (uint32_t)getpid(); }

int64_t os_now_us(void) {
  struct timespec now = {0};
  (void)clock_gettime(CLOCK_MONOTONIC, &now);
  return (int64_t)now.tv_sec * 1000000 + now.tv_nsec / 1000;
}

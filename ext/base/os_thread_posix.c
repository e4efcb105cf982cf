#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>
#if defined(__linux__) && defined(__GLIBC__)
#define PLACES_THREADS
#include <sys/prctl.h>
#endif

#include "base/os_thread.h"

// musl and macOS give threads too little stack for deeply nested HLO.
enum { STACK_BYTES = 4 << 20 };

struct Thread {
  pthread_t handle;
  void (*run)(void *);
  void *argument;
#ifdef PLACES_THREADS
  cpu_set_t cores;  // Where it may run once it has started; none if it was not placed.
#endif
};

#ifdef PLACES_THREADS

// In a virtual machine, Linux may take an idle core for a busy one, and leave a new thread waiting
// behind its creator for milliseconds. So a thread starts on another core, and is then set free.
static bool place_elsewhere(Thread *thread, pthread_attr_t *attributes) {
  if (prctl(PR_GET_SECCOMP, 0, 0, 0, 0) != 0) return false;  // A sandbox may kill for the call.
  cpu_set_t cores;
  const int own = sched_getcpu();
  if (own < 0 || own >= CPU_SETSIZE || sched_getaffinity(0, sizeof cores, &cores) != 0)
    return false;
  thread->cores = cores;
  CPU_CLR(own, &cores);
  return CPU_COUNT(&cores) && pthread_attr_setaffinity_np(attributes, sizeof cores, &cores) == 0;
}

static void set_free(const Thread *thread) {
  if (CPU_COUNT(&thread->cores)) (void)sched_setaffinity(0, sizeof thread->cores, &thread->cores);
}

#else

static bool place_elsewhere(Thread *thread, pthread_attr_t *attributes) {
  (void)thread, (void)attributes;
  return false;
}

static void set_free(const Thread *thread) { (void)thread; }

#endif

static void *enter(void *argument) {
  const Thread *thread = argument;
  set_free(thread);
  thread->run(thread->argument);
  return NULL;
}

static bool create(Thread *thread, bool elsewhere) {
  pthread_attr_t attributes;
  if (pthread_attr_init(&attributes) != 0) return false;
  (void)pthread_attr_setstacksize(&attributes, STACK_BYTES);
  const bool ok = (!elsewhere || place_elsewhere(thread, &attributes)) &&
                  pthread_create(&thread->handle, &attributes, enter, thread) == 0;
  (void)pthread_attr_destroy(&attributes);
  return ok;
}

Thread *thread_start(void (*run)(void *), void *argument) {
  Thread *thread = malloc(sizeof *thread);
  if (!thread) return NULL;
  *thread = (Thread){.run = run, .argument = argument};

  // The host's signal handlers must run on its own threads.
  sigset_t all;
  sigset_t before;
  sigfillset(&all);
  (void)pthread_sigmask(SIG_SETMASK, &all, &before);
  const bool ok = create(thread, true) || create(thread, false);
  (void)pthread_sigmask(SIG_SETMASK, &before, NULL);
  if (ok) return thread;
  free(thread);
  return NULL;
}

void thread_join(Thread *thread) {
  (void)pthread_join(thread->handle, NULL);
  free(thread);
}

void thread_yield(void) { (void)sched_yield(); }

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

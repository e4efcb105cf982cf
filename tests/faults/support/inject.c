#include "faults/support/inject.h"

#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#pragma GCC visibility push(default)

// dlsym allocates, so the allocator is reached by its other names: a sanitizer's, or else glibc's.
#define DECLARE_ALLOCATOR(name, ...)                             \
  void *__interceptor_##name(__VA_ARGS__) __attribute__((weak)); \
  void *__libc_##name(__VA_ARGS__)
#define ALLOCATOR(name) (__interceptor_##name ? __interceptor_##name : __libc_##name)

DECLARE_ALLOCATOR(malloc, size_t);
DECLARE_ALLOCATOR(calloc, size_t, size_t);
DECLARE_ALLOCATOR(realloc, void *, size_t);

// A sanitizer must see every thread start, and it may be linked into the program itself.
__typeof__(pthread_create) __interceptor_pthread_create __attribute__((weak));

// The function that the one defined here hides.
#define HIDDEN(name) (__extension__(__typeof__(&(name))) dlsym(RTLD_NEXT, #name))

static Point hooked_point;
static _Atomic Hook current_hook;

void inject_start(Point point, Hook hook) {
  hooked_point = point;
  current_hook = hook;
}

void inject_stop(void) { current_hook = (Hook)NULL; }

static bool fails(Point point, int error) {
  static _Thread_local bool in_hook;
  const Hook hook = current_hook;
  if (!hook || point != hooked_point || in_hook) return false;
  in_hook = true;
  const bool failed = hook();
  in_hook = false;
  if (failed) errno = error;
  return failed;
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): glibc's names are reserved.
void *malloc(size_t size) { return fails(ALLOCATION, ENOMEM) ? NULL : ALLOCATOR(malloc)(size); }

void *calloc(size_t count, size_t size) {
  return fails(ALLOCATION, ENOMEM) ? NULL : ALLOCATOR(calloc)(count, size);
}

void *realloc(void *memory, size_t size) {
  return fails(ALLOCATION, ENOMEM) ? NULL : ALLOCATOR(realloc)(memory, size);
}

ssize_t pread64(int file, void *out, size_t size, off64_t offset) {
  return fails(TRANSFER, EIO) ? -1 : HIDDEN(pread64)(file, out, size, offset);
}

ssize_t pwrite64(int file, const void *bytes, size_t size, off64_t offset) {
  return fails(TRANSFER, EIO) ? -1 : HIDDEN(pwrite64)(file, bytes, size, offset);
}

int pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*run)(void *),
                   void *argument) {
  if (fails(THREAD_START, EAGAIN)) return EAGAIN;
  __typeof__(&pthread_create) create = __interceptor_pthread_create;
  return (create ? create : HIDDEN(pthread_create))(thread, attributes, run, argument);
}

int clock_gettime(clockid_t clock, struct timespec *now) {
  static _Atomic time_t jumps;
  if (current_hook && hooked_point == INTERRUPT_CHECK) jumps++;
  (void)fails(INTERRUPT_CHECK, 0);
  const int status = HIDDEN(clock_gettime)(clock, now);
  if (clock == CLOCK_MONOTONIC) now->tv_sec += jumps;
  return status;
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

#pragma GCC visibility pop

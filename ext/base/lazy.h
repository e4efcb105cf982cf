// Work that is done once, on first use, by whichever thread asks first; and a plain lock.
// Zeroed ones are ready to use, need no clean-up, and stay usable in a forked child.
#pragma once

#include <stdatomic.h>
#include <stdint.h>

#include "base/error.h"

typedef struct Lock {
  _Atomic uint32_t owner_process;
} Lock;

// For short sections only: a waiter polls.
void lock_acquire(Lock *lock);
void lock_release(Lock *lock);

typedef struct Lazy {
  atomic_bool done;
  Lock lock;
} Lazy;

static inline bool lazy_is_done(const Lazy *lazy) {
  return atomic_load_explicit(&lazy->done, memory_order_acquire);
}

// Calls `build` unless it has succeeded before. After a failure, which must leave nothing behind,
// the next caller tries again. Waiting for another thread can be interrupted.
bool lazy_run(Lazy *lazy, bool (*build)(void *context, Error *err), void *context, Error *err);

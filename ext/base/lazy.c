#include "base/lazy.h"

#include "base/interrupt.h"
#include "base/os_thread.h"

enum { LOCK_WAIT_US = 20, BUILD_WAIT_US = 200 };

// A lock owned by another process was held across a fork, by a thread that does not exist here.
static bool lock_try(Lock *lock) {
  const uint32_t process = os_process_id();
  uint32_t owner = atomic_load(&lock->owner_process);
  return owner != process && atomic_compare_exchange_strong(&lock->owner_process, &owner, process);
}

void lock_acquire(Lock *lock) {
  while (!lock_try(lock)) thread_sleep_us(LOCK_WAIT_US);
}

void lock_release(Lock *lock) { atomic_store(&lock->owner_process, 0); }

bool lazy_run(Lazy *lazy, bool (*build)(void *context, Error *err), void *context, Error *err) {
  if (lazy_is_done(lazy)) return true;
  while (!lock_try(&lazy->lock)) {
    if (!interrupt_check(err)) return false;
    thread_sleep_us(BUILD_WAIT_US);
  }
  const bool ok = lazy_is_done(lazy) || build(context, err);
  atomic_store_explicit(&lazy->done, ok, memory_order_release);
  lock_release(&lazy->lock);
  return ok;
}

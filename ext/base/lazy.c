#include "base/lazy.h"

#include "base/interrupt.h"
#include "base/os_thread.h"
#include "base/wait.h"

// A lock owned by another process was held across a fork, by a thread that does not exist here.
static bool lock_try(Lock *lock) {
  const uint32_t process = os_process_id();
  uint32_t owner = atomic_load(&lock->owner_process);
  return owner != process && atomic_compare_exchange_strong(&lock->owner_process, &owner, process);
}

void lock_acquire(Lock *lock) {
  Wait wait = {0};
  while (!lock_try(lock)) wait_a_little(&wait);
}

void lock_release(Lock *lock) { atomic_store(&lock->owner_process, 0); }

bool lazy_run(Lazy *lazy, bool (*build)(void *context, Error *err), void *context, Error *err) {
  if (lazy_is_done(lazy)) return true;
  for (Wait wait = {0}; !lock_try(&lazy->lock); wait_a_little(&wait)) {
    if (!interrupt_check(err)) return false;
  }
  const bool ok = lazy_is_done(lazy) || build(context, err);
  atomic_store_explicit(&lazy->done, ok, memory_order_release);
  lock_release(&lazy->lock);
  return ok;
}

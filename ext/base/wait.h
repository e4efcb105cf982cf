// Waiting for another thread, in a loop that polls it:
//   for (Wait wait = {0}; !is_done(); wait_a_little(&wait)) check for an interrupt;
#pragma once

#include "base/number.h"
#include "base/os_thread.h"

typedef struct Wait {
  int64_t since_us;
} Wait;

// Most waits end sooner than a sleeping core wakes, so at first it stays awake. Then it sleeps for
// an eighth of the time so far.
static inline void wait_a_little(Wait *wait) {
  enum { AWAKE_US = 300, LONGEST_SLEEP_US = 2000 };
  const int64_t now_us = os_now_us();
  if (wait->since_us == 0) wait->since_us = now_us;
  const int64_t waited_us = now_us - wait->since_us;
  if (waited_us < AWAKE_US)
    thread_yield();
  else
    thread_sleep_us((unsigned)min_int(waited_us / 8, LONGEST_SLEEP_US));
}

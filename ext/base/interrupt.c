#include "base/interrupt.h"

static _Thread_local Interrupt current;

Interrupt interrupt_swap(Interrupt interrupt) {
  const Interrupt before = current;
  current = interrupt;
  return before;
}

bool interrupt_check(Error *err) {
  if (!current.requested || !current.requested(current.context)) return true;
  return fail(err, ERROR_INTERRUPTED, "interrupted");
}

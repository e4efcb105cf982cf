// Lets the host stop long work. Every read of a profile checks; other long loops must too.
#pragma once

#include "base/error.h"

typedef struct Interrupt {
  bool (*requested)(void *context);
  void *context;
} Interrupt;

// Sets this thread's source of interrupts and returns the one before, to be put back.
Interrupt interrupt_swap(Interrupt interrupt);

// False, with ERROR_INTERRUPTED, when the work should stop. Cheap enough for every 1,000 events.
bool interrupt_check(Error *err);

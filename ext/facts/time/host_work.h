// What a host event is for, as far as that can explain an idle device.
#pragma once

#include "xspace/plane.h"

// The first four are waits: time in which the host cannot launch anything.
typedef enum Cause {
  CAUSE_COMPILE,
  CAUSE_INPUT,
  CAUSE_TRANSFER,
  CAUSE_SYNC,
  CAUSE_LAUNCH,
  CAUSE_HOST,
  CAUSE_UNKNOWN,  // Of a host event: it is bookkeeping, and explains nothing.
} Cause;

enum { WAIT_CAUSES = CAUSE_LAUNCH };

const char *cause_name(Cause cause);

Cause cause_of_host_event(Text name);

// Whether the event spans XLA's launching of a whole GPU program.
bool is_program_launch(Text name);

// For an event of CAUSE_HOST within that: one that no rule knows is named after an op, a loop or a
// graph that is being launched.
Cause cause_within_launch(Text name);

// Whether the thread works ahead of the device, which never waits for it directly.
bool is_background_thread(const Line *line);

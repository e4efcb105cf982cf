// Narrows a run to the hosts that the user asked for.
#pragma once

#include "source/discover.h"

// Keeps the hosts that have one of these names or match it as a pattern; all if `count` is 0.
// Fails for a name that fits no host.
bool choose_hosts(RunFiles *files, const char *const *wanted, size_t count, Error *err);

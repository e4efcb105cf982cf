// Tells whoever watches a thread how far its work on the hosts of a run has come.
#pragma once

#include "base/parallel.h"

typedef void (*ProgressWatcher)(size_t done, size_t count);

// Sets this thread's watcher, which may be NULL, and returns the one before.
ProgressWatcher progress_swap(ProgressWatcher watcher);

// Does nothing for a single host, or on a thread that nobody watches.
void progress_report(size_t done, size_t count);

// As parallel_for, where each task is a host. It reports as they finish.
bool parallel_for_hosts(size_t count, Task task, void *context, Error *err);

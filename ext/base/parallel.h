// Runs numbered tasks on all cores. Threads live only during the call, so the library can be
// unloaded, and its host can fork, between calls.
#pragma once

#include <stddef.h>

#include "base/error.h"

typedef bool (*Task)(void *context, size_t index, Error *err);

// Calls `task` for each index below `count`, in any order; the caller's thread takes part, and
// does everything if no other starts. Calls may nest: they share the cores. On failure `err` is
// that of the lowest failing index, whatever the number of threads.
bool parallel_for(size_t count, Task task, void *context, Error *err);

// The number of cores, or XPROF_THREADS if that is set. Results must not depend on it.
size_t parallel_width(void);

// As parallel_for, on at most `width` threads. In a task, parallel_worker numbers them from 0.
bool parallel_for_on(size_t width, size_t count, Task task, void *context, Error *err);
size_t parallel_worker(void);

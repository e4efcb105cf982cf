// Stands between the C library and everything else in the process: the extension, SQLite and the
// codecs. While a hook is set, it is asked at each point where something could go wrong.
#pragma once

#include <stdbool.h>

typedef enum Point {
  ALLOCATION,       // malloc, calloc and realloc.
  TRANSFER,         // pread and pwrite.
  THREAD_START,     // pthread_create.
  INTERRUPT_CHECK,  // Known by its look at the clock, which jumps so that no check is skipped.
} Point;

// True makes the call fail; the clock never does. What a hook itself calls is left alone.
typedef bool (*Hook)(void);

void inject_start(Point point, Hook hook);
void inject_stop(void);

// Makes a query meet a fault at each point in turn, every time on a new connection to a run that
// has just been opened. The query must give its usual rows or the fault's own error, and then its
// usual rows when asked again; no file may stay open. A sanitizer looks for leaks and bad accesses.
//
// Each place in the code is tried on three of the process's visits, the second time with a fault
// that lasts. With XPROF_FAULTS=all, every visit is tried both ways.
#pragma once

#include "faults/support/client.h"
#include "faults/support/inject.h"

typedef struct Sweep {
  Point point;
  const char *path;  // For client_open().
  const char *sql;
  bool loads;  // Asking begins with loading the extension: for the first time, unless `path`.
} Sweep;

// Returns the number of faults that were tried.
size_t sweep(Sweep sweep);

// Sweeps each of client_queries() on each kind of profile.
void sweep_tables(Point point);

// Sweeps xprof_open on each kind of input.
void sweep_opening(Point point);

// When a host was compiling, reading input, transferring or waiting for a device, on any thread.
#pragma once

#include "base/array.h"
#include "facts/time/host_work.h"

typedef struct HostWait {
  int64_t start_ps;
  int64_t end_ps;
  Text name;
} HostWait;

typedef ARRAY(HostWait) HostWaitList;

typedef struct HostWaits {
  HostWaitList by_cause[WAIT_CAUSES];
} HostWaits;

typedef struct Verdict {
  Cause cause;
  Text evidence;
} Verdict;

// Joins the waits that overlap, under the name of the longest. Call it before asking anything.
void host_waits_merge(HostWaits *waits);

// The longest kind of wait in a gap, if waits fill half of it; else CAUSE_UNKNOWN.
Verdict host_waits_filling(const HostWaits *waits, int64_t start_ps, int64_t end_ps);

// The wait for the device that ended because the device ran out of work, or NULL.
const HostWait *host_sync_before(const HostWaits *waits, int64_t start_ps, int64_t end_ps);

// What goes on long after the device has resumed cannot be what held it up.
static inline bool ends_in_time(int64_t end_ps, int64_t gap_start_ps, int64_t gap_end_ps) {
  return end_ps - gap_end_ps <= gap_end_ps - gap_start_ps;
}

void host_waits_free(HostWaits *waits);

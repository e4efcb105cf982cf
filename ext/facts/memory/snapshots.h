// The allocator events as XProf's memory_profile reads them. It differs from log.h in three ways:
// it orders by `offset_ps` without the line's origin, it takes the last peak in file order, and it
// sees only the allocations of the peak's own step.
#pragma once

#include "facts/memory/log.h"

typedef struct Snapshot {
  uint32_t seq;         // Of the event in the log.
  uint32_t owner_seq;   // Of the event that names its owner: for a release, the allocation.
  uint32_t position;    // In XProf's order, within the allocator.
  bool active_at_peak;  // An allocation that XProf lists at the peak.
  bool sampled;         // It is in the timeline that XProf draws.
  int64_t offset_ps;
  int64_t step;
  const MemoryEvent *event;
} Snapshot;

typedef struct SnapshotPeak {
  uint32_t seq;
  int64_t offset_ps;
  int64_t step;
  int64_t unlisted_bytes;       // Of the heap, beyond what the peak's step allocated.
  int64_t lifetime_peak_bytes;  // As the allocator's last event in the file has it.
} SnapshotPeak;

typedef struct Snapshots {
  ARRAY(Snapshot) list;
  ARRAY(SnapshotPeak) peaks;  // One per allocator.
} Snapshots;

const Snapshots *snapshots_of(Profile *profile, Error *err);

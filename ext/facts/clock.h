// When a host's capture took place.
#pragma once

#include "xspace/profile.h"
#include "xspace/scan.h"

// NO_INT where the file does not tell.
typedef struct Clock {
  int64_t start_unix_ns;  // The zero of the host's axis.
  int64_t stop_unix_ns;
} Clock;

const Clock *clock_of(Profile *profile, Error *err);

// On the host's axis. Both are NO_INT without events. It takes a scan of them all.
typedef struct EventSpan {
  int64_t first_start_ps;
  int64_t last_end_ps;
} EventSpan;

const EventSpan *event_span_of(Profile *profile, Error *err);

// Loads every plane, and appends the pieces of all their lines.
bool split_all_lines(Profile *profile, Pieces *pieces, Error *err);

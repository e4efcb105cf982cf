// Streams a run's trace in the Trace Event Format, in flat memory.
#pragma once

#include "database.h"
#include "output.h"

typedef struct TraceOptions {
  int64_t start_ps;  // On the run's axis. Events that touch the window are kept whole.
  int64_t end_ps;
  int64_t resolution;  // How many short events of a thread to keep at most; 0 for all.
  bool with_flows;
  bool in_whole_ns;
  bool as_xprof;  // Exactly the events of XProf's trace_viewer.
} TraceOptions;

#define WHOLE_TRACE \
  { .start_ps = INT64_MIN, .end_ps = INT64_MAX }

// For a database with one run. `count` is that of the timed events.
bool write_trace(Database *database, const TraceOptions *options, Output *out, int64_t *count,
                 Error *err);

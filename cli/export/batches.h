// Opens a run a few hosts at a time, so that an export of any number of them fits in memory.
// The hosts get the ids that they would have if they were opened together.
#pragma once

#include "facts/diagnostics/report.h"
#include "profiles.h"
#include "source/discover.h"
#include "xspace/profile.h"

typedef struct Batches {
  sqlite3 *db;  // Has the current batch open, as the one run in `runs`.
  Names runs;
  size_t hosts_before;  // Those of the earlier batches.
  size_t host_count;
  bool is_split;
  Report unlisted;  // Hosts that salvage left out, and that no batch has in its diagnostics.

  const OpenOptions *options;
  Discovery found;
  size_t next_host;
  Profile *last;     // Of the current batch.
  Profile *earlier;  // Of the batch before. It keeps the HLO that hosts share decoded.
} Batches;

// Close it even if this fails.
bool batches_start(Batches *batches, const char *path, const OpenOptions *options, Error *err);

// Closes the current batch and opens the next. False at the end, and on failure, which sets
// `err->code`.
bool batches_next(Batches *batches, Error *err);

void batches_close(Batches *batches);

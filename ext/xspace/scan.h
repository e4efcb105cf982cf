// Decodes a line's events one at a time, in flat memory.
//
//   Scan scan = {0};
//   scan_line(&scan, line, &picker, err);
//   while (ok && scan_next(&scan)) ok = use(&scan.event, &scan.stats[HLO_OP]);
//   return scan_finish(&scan) && ok;
#pragma once

#include "xspace/plane.h"

typedef struct Event {
  uint64_t offset;  // In the file: its identity.
  uint32_t index;   // Its position on the line.
  uint32_t type;    // Indexes `plane->types`.
  int64_t file_type_id;
  int64_t offset_ps;
  int64_t start_ps;  // On the host's axis.
  int64_t duration_ps;
  int64_t occurrences;  // Of an aggregate, which has no start; NO_INT otherwise.
  StatList stats;       // All of them.
} Event;

// What it gives is valid until it moves. It starts zeroed, and can be started again and again, on
// any line.
typedef struct Scan {
  Event event;
  Stat stats[MAX_PICKED_STATS];  // Those that the picker names.
  uint32_t present;              // Bit i: the event has `stats[i]`.
  const Line *line;
  bool failed;

  bool (*next)(struct Scan *scan);  // The decoder for this processor.
  const StatPicker *picker;
  Error *err;
  Window window;
  Wire ahead;  // The part of `rest` that is in the window.
  Extent rest;
  uint32_t next_index;
  uint32_t end_index;
} Scan;

// A stretch of a line: its chunks [first_chunk, end_chunk).
typedef struct Piece {
  const Line *line;
  uint32_t first_chunk;
  uint32_t end_chunk;
} Piece;

typedef ARRAY(Piece) Pieces;

// Appends the pieces of a line, sized for parallel_for. They do not depend on the core count.
bool line_split(const Line *line, Pieces *pieces, Error *err);

// Each starts the scan afresh. `picker` may be NULL. Errors of later calls go to `err`.
void scan_line(Scan *scan, const Line *line, const StatPicker *picker, Error *err);
void scan_piece(Scan *scan, Piece piece, const StatPicker *picker, Error *err);

// Makes the event with this offset and index the next one; the scan then runs to the line's end.
void scan_seek(Scan *scan, uint64_t offset, uint32_t index);

// False at the end, and on failure, which sets `failed`.
static inline bool scan_next(Scan *scan) { return scan->next && scan->next(scan); }

// Hops over the events at hand whose type is not marked in `wanted`, by their first field alone.
// The next event may still be an unwanted one.
void scan_skip_types(Scan *scan, const bool *wanted);

// After stat_next has ended on a copy of `event.stats`: fails the scan if that was for bad bytes.
bool scan_stats_ended(Scan *scan, StatList rest);

// Frees the scan's memory and returns whether all went well.
bool scan_finish(Scan *scan);

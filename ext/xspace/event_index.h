// Optional indexes of a line's events. Each is built on first use; all are thread-safe.
#pragma once

#include "xspace/scan.h"

// The offset of the event at `index`. The index behind this and the next takes 2 bytes per event.
bool line_event_offset(const Line *line, uint32_t index, uint64_t *offset, Error *err);

// The index of the event at `offset`, or NO_INDEX if none starts there.
bool line_event_index(const Line *line, uint64_t offset, uint32_t *index, Error *err);

// Reads the event at `index` of the scan's line. Fastest in ascending order.
bool scan_event_at(Scan *scan, uint32_t index);

// When the events of each chunk happen, so that a query on time can pass over the rest.
typedef struct ChunkTimes {
  int64_t first_start_ps;
  int64_t last_start_ps;
  int64_t first_end_ps;
  int64_t last_end_ps;
} ChunkTimes;

const ChunkTimes *line_chunk_times(const Line *line, Error *err);

// Lists of events, one list per key: those of key k are events[starts[k]] to events[starts[k+1]-1].
typedef struct EventLists {
  uint32_t *starts;
  uint32_t *events;
} EventLists;

// Arrays by event index. An event's parent is the one that starts last among those on its line
// that wholly contain it; of two with one span, the first in the file contains the second.
// Aggregates neither contain nor are contained.
typedef struct Nesting {
  uint32_t *parent_plus_one;  // 0 at the top level.
  uint32_t *depth;
  int64_t *covered_ps;  // The union of its children.
} Nesting;

const Nesting *line_nesting(const Line *line, Error *err);

// Keyed by the parent's index.
const EventLists *line_children(const Line *line, Error *err);

// For line.c.
struct LineIndexes *line_indexes_new(void);
void line_indexes_free(struct LineIndexes *indexes);

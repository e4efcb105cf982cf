// Goes through the events of a host that a filter allows, reading as little as it can. Besides
// what a LineWalk acts on, it acts on event_id, parent_id, and the bounds and names given here.
#pragma once

#include "tables/raw/line_walk.h"
#include "xspace/event_index.h"

typedef struct EventWants {
  Text name;  // NO_TEXT for any.
  Text display_name;
  Range start_ps;
  Range end_ps;
  Range duration_ps;
} EventWants;

typedef struct EventWalk {
  Scan scan;  // Holds the event.
  LineWalk lines;

  EventWants wants;
  bool wants_all;
  uint64_t event_offset;   // Not 0 when one event is wanted.
  uint64_t parent_offset;  // Not 0 when the children of one event are.
  bool on_line;

  ARRAY(bool) wanted_types;  // Of `typed_plane`, when a name is wanted.
  const Plane *typed_plane;
  bool plane_has_name;

  const uint32_t *listed;  // The events left to read, when they are known by index.
  size_t listed_count;
  uint32_t found_event;

  const ChunkTimes *times;  // Of the line, when chunks are being passed over.
  uint32_t next_chunk;
} EventWalk;

// `wants` may be NULL.
void event_walk_start(EventWalk *walk, const Host *host, const Filter *filter,
                      const EventWants *wants);

// Moves to the next event of the plane that `lines` is on. False at its end, and on failure.
bool event_walk_next_in_plane(EventWalk *walk, Error *err);

void event_walk_finish(EventWalk *walk);

// Moves a zeroed or used scan to the event at this offset. Sets `found` to whether there is one.
bool scan_to_offset(Scan *scan, const Host *host, uint64_t offset, bool *found, Error *err);

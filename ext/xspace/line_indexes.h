// Where event_index.c and nesting.c keep what they build.
#pragma once

#include "xspace/event_index.h"

struct LineIndexes {
  Lazy offsets_built;
  Lazy times_built;
  Lazy nesting_built;
  Lazy children_built;
  uint16_t *offsets;  // By event, from the start of its chunk.
  ChunkTimes *times;
  Nesting nesting;
  EventLists children;
};

void nesting_free(Nesting *nesting);

// The events of a derived line. An op may give rise to several, so once they are many they are
// packed into about 8 bytes each. A zeroed list is empty.
#pragma once

#include "base/array.h"
#include "base/buffer.h"
#include "xspace/wire.h"

typedef struct DerivedEvent {
  int64_t start_ps;
  int64_t duration_ps;
  uint32_t type;    // Indexes the plane's `types`.
  uint32_t detail;  // Indexes its `details`.
} DerivedEvent;

typedef struct EventBlock {
  size_t offset;  // In `packed`.
  size_t count;
  int64_t first_start_ps;
  int64_t last_end_ps;
} EventBlock;

// They are read in this order: `loose`, then the blocks.
typedef struct DerivedEvents {
  ARRAY(DerivedEvent) loose;  // These may still be changed.
  size_t settled;             // How many of them are to stay there.
  ARRAY(EventBlock) blocks;
  Buffer packed;
  size_t count;
} DerivedEvents;

// Returns false when out of memory, like the next.
bool derived_events_add(DerivedEvents *events, DerivedEvent event);

// If enough are loose, packs all but the `open` ones: ascending indexes, which it updates.
bool derived_events_pack(DerivedEvents *events, size_t *open, size_t open_count);

// After the last has been added.
bool derived_events_seal(DerivedEvents *events);
void derived_events_free(DerivedEvents *events);

// Start from `(DerivedReader){events, last_start_ps, first_end_ps}`.
typedef struct DerivedReader {
  const DerivedEvents *events;
  int64_t last_start_ps;  // It passes over blocks whose events all start later, or end earlier.
  int64_t first_end_ps;
  DerivedEvent event;
  size_t taken;  // With those passed over.
  size_t next_block;
  size_t left_in_block;
  Wire wire;
} DerivedReader;

bool derived_reader_next(DerivedReader *reader);

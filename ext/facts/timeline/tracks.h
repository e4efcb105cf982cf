// The lines of a plane as XProf shows them: those of the file, and those that it derives.
#pragma once

#include "facts/timeline/derived_events.h"
#include "facts/timeline/groups.h"

typedef struct ShownStat {
  Text name;
  Stat value;
} ShownStat;

typedef ARRAY(ShownStat) ShownStats;

static inline ShownStat shown_number(const char *name, StatKind kind, int64_t value) {
  return (ShownStat){text_from(name), {.kind = kind, .integer = value}};
}

typedef struct DerivedType {
  Text name;
  Text display_name;  // Absent if there is none.
} DerivedType;

// What a run of derived events has in common.
typedef struct Detail {
  int64_t group;
  uint32_t first_stat;
  uint32_t stat_count;
} Detail;

typedef struct Track {
  const Line *line;  // NULL if the whole track is derived.
  Text name;
  Text title;  // What a trace viewer shows.
  uint32_t tid;
  DerivedEvents derived;  // On a stored line: its thread-pool regions.
  // Async ops overlap without nesting, so a trace spreads them over lanes. By event; else NULL.
  uint8_t *lanes;
  uint32_t lane_count;
} Track;

static inline bool track_is_async(const Track *track) {
  return track->line && text_is(track->title, "Async XLA Ops");
}

typedef struct PlaneTracks {
  const Plane *plane;
  ARRAY(Track) tracks;
  ARRAY(DerivedType) types;
  ARRAY(Detail) details;
  ShownStats stats;
  Arena arena;
  Lazy built;
} PlaneTracks;

// More than a plane's derived tracks and lanes can be.
enum { MOST_ADDED_TRACKS = 512 };

// Derives the lines of this plane alone, on first use.
const PlaneTracks *plane_tracks(const Plane *plane, Error *err);

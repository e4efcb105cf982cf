// Goes through a host's events as XProf's preprocessing leaves them, track by track. It acts on
// constraints on `plane`, `line`, `start_ps` and `end_ps`, and derives only the planes it enters.
#pragma once

#include "facts/timeline/launches.h"
#include "facts/timeline/tracks.h"
#include "tables/raw/stat_value.h"
#include "xspace/event_index.h"

// The stats that timeline_own gives.
typedef enum OwnStat {
  OWN_GROUP_ID,
  OWN_STEP_NAME,
  OWN_IS_EAGER,
  OWN_CORRELATION_ID,
  OWN_RUN_ID,
  OWN_DEVICE_OFFSET,
  OWN_DEVICE_DURATION,
  OWN_PROGRAM_ID,
  OWN_STAT_COUNT,
} OwnStat;

typedef struct TimelineEvent {
  Text name;
  Text display_name;  // Absent or empty if there is none.
  int64_t start_ps;
  int64_t duration_ps;
  int64_t end_ps;
  uint64_t offset;   // In the file; 0 if it is derived.
  int64_t position;  // Ascends within the plane, whatever the filter.
  EventRole role;
  const Detail *detail;   // Of a derived event.
  const StepEvent *step;  // Of a stored event that stands for a step of a TPU.
} TimelineEvent;

typedef struct TimelineWalk {
  TimelineEvent event;
  const Track *track;
  const PlaneTracks *tracks;
  const Groups *groups;
  Text plane_name;
  Text line_name;
  ShownStats stats;  // After timeline_stats.

  Profile *profile;
  Error *err;
  Text wanted_plane;
  Text wanted_line;
  Range starts;
  Range ends;
  size_t next_track;
  int64_t track_position;
  DerivedReader derived;
  uint32_t next_chunk;
  const ChunkTimes *times;  // When chunks are being passed over.
  const StepEvents *steps;  // When they replace the line's events.
  size_t next_step;
  Scan scan;
  GroupCursor cursor;
  StatPicker picker;
  StatMerger merger;
  Stat own[OWN_STAT_COUNT];
  bool has_own;
  bool has_stats;
} TimelineWalk;

bool timeline_start(TimelineWalk *walk, Profile *profile, const Filter *filter, Error *err);

// Moves to the start of a plane. One that the filter rules out then has no events.
bool timeline_enter(TimelineWalk *walk, const Plane *plane);

// False at the end of the plane, and on failure.
bool timeline_next(TimelineWalk *walk);
void timeline_finish(TimelineWalk *walk);

// In timeline_stats.c; all are about the current event.

// As the file has it; absent for a derived event.
const Stat *timeline_own(TimelineWalk *walk, OwnStat name);
int64_t timeline_group(TimelineWalk *walk);

// Fills `stats`: those of its type, its own, and those that preprocessing adds. Each name is once.
bool timeline_stats(TimelineWalk *walk);

// Finds the call that launched it, or that it is itself. NULL if there is none.
bool timeline_launch(TimelineWalk *walk, const Launch **launch);

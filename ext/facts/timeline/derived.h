// Builds derived lines: each stretch of events that share a name becomes one event.
#pragma once

#include "base/buffer.h"
#include "facts/timeline/grouping.h"
#include "facts/timeline/tracks.h"

// Names that nest deeper are cut here.
enum { MOST_DERIVED_LEVELS = 128 };

// Offsets from FIRST_DERIVED_LINE.
enum {
  STEPS_LINE = 0,
  LAUNCH_STATS_LINE = 1,
  NAME_SCOPE_LINE = 2,
  FRAMEWORK_OPS_LINE = 3,
  SOURCE_LINE = 7,
  FIRST_OFFLOAD_LINE = 8,
  LAST_OFFLOAD_LINE = 48,
};

// Some of `Deriver.paths`: the types that an event takes on a line, outermost first.
typedef struct Path {
  uint32_t first;
  uint32_t count;
} Path;

// What a framework op's full name stands for.
typedef struct OpPath {
  Path op;  // Empty until the name is met as an op's.
  Path scopes;
} OpPath;

// Running out of memory is remembered in `failed`, so callers go on and check once.
typedef struct Deriver {
  PlaneTracks *out;
  const Groups *groups;
  Interner names;  // Of the types, but for those that derive_unnamed_type makes.
  ARRAY(uint32_t) type_by_name;
  ARRAY(OpPath) ops_by_name;
  ARRAY(uint32_t) paths;
  Buffer text;
  bool failed;
} Deriver;

// The event that is to be drawn on derived lines.
typedef struct Origin {
  int64_t start_ps;
  int64_t duration_ps;
  int64_t group;
} Origin;

typedef struct DerivedLine {
  DerivedEvents events;
  size_t open[MOST_DERIVED_LEVELS];  // By level, into `events.loose`.
  int64_t range_ids[MOST_DERIVED_LEVELS];
  size_t open_count;
  struct DerivedLine *dependents[3];  // Whose events end when a top-level one ends here.
} DerivedLine;

// What was put together in `text`.
static inline Text deriver_text(Deriver *deriver) {
  deriver->failed |= deriver->text.failed;
  return buffer_text(&deriver->text);
}

// Each keeps a copy of the text. On failure they give 0 or an empty path.
uint32_t derive_type(Deriver *deriver, Text name, Text display_name);
uint32_t derive_unnamed_type(Deriver *deriver, Text display_name);
Path derive_path(Deriver *deriver, Text name);
OpPath derive_op_path(Deriver *deriver, Text full_name);

// Appends a level to the path that was made last, or to an empty one.
void path_extend(Deriver *deriver, Path *path, uint32_t type);

// The texts of the stats must outlive the profile's tracks.
uint32_t derive_detail(Deriver *deriver, int64_t group, const ShownStat *stats, uint32_t count);
void derive_event(Deriver *deriver, DerivedEvents *events, DerivedEvent event);

// Extends the line's open events over `origin`, or starts new ones. `range_ids` may be NULL; else
// it tells apart two runs of one name, with an id or NO_INT for each level.
void line_draw(Deriver *deriver, DerivedLine *line, Path path, const Origin *origin,
               const int64_t *range_ids);

// Ends the open events from `level` down.
void line_close(DerivedLine *line, size_t level);

// Takes the events. With none there is no track.
void derive_track(Deriver *deriver, Text name, uint32_t tid, DerivedEvents *events);

// In derive_gpu.c, derive_steps.c and derive_tpu.c. The stored lines have their tracks already.
bool derive_gpu_lines(Deriver *deriver, Error *err);
void derive_gpu_steps(Deriver *deriver);
bool derive_launch_stats(Deriver *deriver, Error *err);
bool derive_tpu_lines(Deriver *deriver, Error *err);

void deriver_free(Deriver *deriver);

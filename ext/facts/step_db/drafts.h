// Collects the markers and the work of CPU and GPU steps, and then shares out each step's time.
#pragma once

#include "base/number.h"
#include "facts/step_db/step_db.h"

typedef struct Marker {
  int64_t start_ps;
  int64_t duration_ps;
} Marker;

// Of several markers the first of the longest counts.
static inline void marker_offer(Marker *longest, int64_t start_ps, int64_t duration_ps) {
  if (duration_ps > longest->duration_ps) *longest = (Marker){start_ps, duration_ps};
}

static inline int compare_step_groups(const void *left, const void *right) {
  return COMPARE(((const Step *)left)->group, ((const Step *)right)->group);
}

// The start or the end of a piece of work.
typedef struct Edge {
  int64_t time_ps;
  StepActivity activity;
  bool is_start;
} Edge;

typedef struct Draft {
  int64_t group;
  Text name;
  const Line *named_by;
  Marker marker;
  int64_t input_ps;   // Waiting for input and sending it; overlaps count twice.
  ARRAY(Edge) edges;  // In pairs: a start, then its end.
} Draft;

// A zeroed one is empty.
typedef struct Drafts {
  ARRAY(Draft) list;
  IntMap by_group;
} Drafts;

// The group's draft, made if it is new; valid until the next call. NULL when out of memory.
Draft *drafts_get(Drafts *drafts, int64_t group);

// NULL if the group has no draft.
const Draft *drafts_find(const Drafts *drafts, int64_t group);

// False when out of memory.
bool draft_add_work(Draft *draft, StepActivity activity, int64_t start_ps, int64_t duration_ps);

// Adds a step to `db` for each draft. Only those with a marker and some compute get a position.
bool drafts_finish(Drafts *drafts, StepDb *db, Error *err);

void drafts_free(Drafts *drafts);

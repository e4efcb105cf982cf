// One TPU core's steps, before they are matched with those of the other cores.
#pragma once

#include "facts/step_db/busy.h"
#include "facts/step_db/drafts.h"
#include "facts/timeline/groups.h"

typedef struct GroupWork {
  int64_t group;
  Marker marker;
  bool has_ops;
  int64_t self_ps[CORE_ACTIVITIES];
} GroupWork;

typedef struct CoreWork {
  ARRAY(GroupWork) groups;  // Those that have a marker.
  IntMap by_group;
  size_t step_count;  // How many of them are steps.
  Busy busy;          // Only of a SparseCore; sealed.
} CoreWork;

// Fills a zeroed CoreWork, which must be freed after a failure too.
bool core_work_read(CoreWork *work, const Plane *plane, const Groups *groups, Error *err);

// NULL unless the group is a step of this core: a TensorCore needs ops, a SparseCore only a marker.
const GroupWork *core_work_step(const CoreWork *work, const Plane *plane, int64_t group);

void core_work_free(CoreWork *work);

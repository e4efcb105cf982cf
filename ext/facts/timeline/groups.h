// XProf's grouping: which step each event belongs to. A group is a root event, such as a step
// annotation, and all that it led to, on any thread or device. Ids count from 0 in each file.
// A file that was grouped when it was written keeps its own ids, and the same calls give them.
//
//   GroupCursor cursor = group_cursor(groups, line);
//   while (scan_next(&scan)) use(event_group(&cursor, &scan.event, &scan.stats[GROUP_ID]));
#pragma once

#include "base/number.h"
#include "facts/timeline/order.h"
#include "facts/timeline/roles.h"
#include "xspace/profile.h"

#define NO_GROUP NO_INT

typedef struct Group {
  Text name;         // Such as "train 7".
  int64_t step_num;  // The number in the name; NO_INT where that is only the id.
  const Line *line;  // The root event's.
  uint32_t index;
  int64_t start_ps;
  int64_t duration_ps;
  bool names_root;  // The root gets the name as its `step_name`: it is a user's annotation.
} Group;

// The parent's events led to some that had joined the child already, as a request does to its
// batch.
typedef struct GroupLink {
  int64_t parent;
  int64_t child;
} GroupLink;

// An event of a device's "Steps" line, as preprocessing leaves it: on a TPU the stored events,
// merged by group; on a GPU the stretches of device work that share a group.
typedef struct StepEvent {
  int64_t group;  // May be NO_GROUP.
  int64_t start_ps;
  int64_t duration_ps;
  int64_t device_start_ps;  // On the TPU's own clock if the event has it; else as above.
  int64_t device_duration_ps;
  int64_t idle_ps;  // The sum of `step_idle_time_ps`.
  uint32_t index;   // Of the first stored event in it; NO_INDEX if it is derived.
  bool merged;
} StepEvent;

typedef ARRAY(StepEvent) StepEvents;

// An event named "ThreadpoolListener::Region", which XProf adds around each task of a thread pool.
// It is grouped by nesting alone: the link to whoever queued the task stays with its start marker.
typedef struct Region {
  int64_t start_ps;
  int64_t duration_ps;
  int64_t group;
} Region;

typedef ARRAY(Region) Regions;

// Where a region goes among the sorted events of its line.
static inline bool region_follows(const Region *region, const Event *event) {
  return compare_spans(region->start_ps, region->duration_ps, event->start_ps,
                       event->duration_ps) >= 0;
}

typedef struct Groups {
  bool stored;        // The file was grouped already, so XProf adds, sorts and derives nothing.
  bool computed;      // Neither that, nor does the file name a TensorFlow loop op.
  bool any;           // If false, no event has a group.
  ARRAY(Group) list;  // By id. Empty unless `computed`.
  ARRAY(GroupLink) links;  // Ascending by parent, then child.
  bool has_user_roots;     // Some event has root level -1: a request, by a server's own definition.

  const Profile *profile;
  struct PlaneGroups *planes;
  Arena arena;
} Groups;

// Loads every plane. It reads host events only if a plane's dictionary names a root.
const Groups *groups_of(Profile *profile, Error *err);

static inline bool plane_is_tpu(const Plane *plane) {
  return plane->kind == PLANE_TPU || plane->kind == PLANE_SPARSE_CORE;
}

const EventRoles *plane_roles(const Groups *groups, const Plane *plane);

// These two go by the dictionaries alone. The first gives `stored`. Without roots, grouping drops
// no step of a TPU.
bool profile_is_grouped(Profile *profile, bool *out, Error *err);
bool profile_may_have_roots(Profile *profile, bool *out, Error *err);

// NO_TEXT for an id that is not in `list`.
Text group_name(const Groups *groups, int64_t group);

// In the order of the line. Empty if the plane has no such line. Never NULL.
const StepEvents *plane_steps(const Groups *groups, const Plane *plane);

// The stored line that a TPU's steps come from, or NULL.
const Line *plane_step_line(const Groups *groups, const Plane *plane);

// In time order. Never NULL. A line that has any is sorted by XProf: see order.h.
const Regions *line_regions(const Groups *groups, const Line *line);

// Answers for the events of one line, in any order; fastest in the line's. One per thread.
typedef struct GroupCursor {
  const Groups *groups;
  const Line *line;
  const struct LineGroups *labels;
  const struct PlaneGroups *overlapping;
  size_t label;
  size_t marker;
} GroupCursor;

GroupCursor group_cursor(const Groups *groups, const Line *line);

// The `group_id` that preprocessing writes last, whatever the file says. On a TPU that is a second
// stat, from the first step or module that the event touches. Traces show it; tools read the first.
int64_t event_assigned_group(GroupCursor *cursor, const Event *event);

// Each takes the event's own stat of that name: "group_id", "is_eager", "step_name".
int64_t event_group(GroupCursor *cursor, const Event *event, const Stat *group_id);
bool event_is_eager(GroupCursor *cursor, const Event *event, const Stat *is_eager);
Text event_step_name(GroupCursor *cursor, const Event *event, const Stat *step_name);

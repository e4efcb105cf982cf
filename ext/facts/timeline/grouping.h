// The state behind groups.h, shared by the stages that build it.
#pragma once

#include "facts/timeline/groups.h"

// The id of a GPU's "Steps" line; those of the other derived lines follow it.
#define FIRST_DERIVED_LINE 0xdeadbeefU

// Holds for the events from `first` up to the next label's.
typedef struct Label {
  uint32_t first;
  bool eager;
  int64_t group;
} Label;

typedef ARRAY(Label) Labels;

typedef struct LineGroups {
  Labels labels;  // Ascending; empty if nothing is grouped or eager.
  Regions regions;
} LineGroups;

typedef struct PlaneGroups {
  EventRoles roles;
  LineGroups *lines;
  const Line *grouping_line;  // On a TPU: the steps, else the modules. Other lines follow it.
  bool groups_by_steps;
  StepEvents markers;  // Of the grouping line, or the steps of a GPU.
  int64_t *reach_ps;   // By marker: the latest end so far.
} PlaneGroups;

static inline PlaneGroups *plane_groups(const Groups *groups, const Plane *plane) {
  return &groups->planes[plane - groups->profile->planes];
}

static inline LineGroups *line_groups(const Groups *groups, const Line *line) {
  return &plane_groups(groups, line->plane)->lines[line - line->plane->lines];
}

// regions.c: pairs the thread-pool markers of a line.
bool find_regions(const Groups *groups, const Line *line, Error *err);

// assign.c: fills `list`, and the labels of every line.
bool assign_groups(Groups *groups, Error *err);

// device_steps.c: fills a device's markers. On a GPU it also labels the ungrouped events.
bool find_device_steps(const Groups *groups, const Plane *plane, Error *err);

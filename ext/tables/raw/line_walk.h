// Goes through the planes and lines of a host that a filter allows, loading only those planes.
// It acts on constraints on their names, and on the columns plane_id and line_id.
#pragma once

#include "tables/adapter/table.h"

typedef struct LineWalk {
  Plane *plane;
  const Line *line;

  Profile *profile;
  Text plane_name;
  Text line_name;
  uint64_t target;  // If not 0, only the plane and line that hold this offset.
  bool targets_line;
  size_t next_plane;
  size_t end_plane;
  size_t next_line;
  size_t end_line;
} LineWalk;

// The last two arguments are the columns that hold those names; "" for none.
void line_walk_start(LineWalk *walk, const Host *host, const Filter *filter,
                     const char *plane_name_column, const char *line_name_column);

// Narrows a fresh walk to the plane and line that hold this offset.
void line_walk_aim(LineWalk *walk, uint64_t offset);

// Moves to the next plane, without loading it.
bool line_walk_next_plane(LineWalk *walk);

// Moves to the next line of the current plane. False at its end, and on failure.
bool line_walk_next_in_plane(LineWalk *walk, Error *err);

// Moves to the next line of any plane.
bool line_walk_next(LineWalk *walk, Error *err);

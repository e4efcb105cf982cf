#include "tables/raw/line_walk.h"

// Narrows [first, end) to the last item that starts at or before `offset`. Planes and lines are
// both stored in file order.
static void narrow(const void *items, size_t stride, size_t offset_member, uint64_t offset,
                   size_t *first, size_t *end) {
  while (*end - *first > 1) {
    const size_t middle = *first + (*end - *first) / 2;
    const uint64_t *start = (const void *)((const char *)items + middle * stride + offset_member);
    *(*start <= offset ? first : end) = middle;
  }
}

static void aim(LineWalk *walk, uint64_t offset) {
  walk->target = offset;
  narrow(walk->profile->planes, sizeof(Plane), offsetof(Plane, offset), offset, &walk->next_plane,
         &walk->end_plane);
}

void line_walk_aim(LineWalk *walk, uint64_t offset) {
  aim(walk, offset);
  walk->targets_line = true;
}

void line_walk_start(LineWalk *walk, const Host *host, const Filter *filter,
                     const char *plane_name_column, const char *line_name_column) {
  *walk = (LineWalk){.profile = host->profile,
                     .plane_name = filter_text(filter, plane_name_column),
                     .line_name = filter_text(filter, line_name_column),
                     .end_plane = host->profile->plane_count};
  uint64_t offset = 0;
  if (filter_offset(filter, "plane_id", &offset)) aim(walk, offset);
  if (filter_offset(filter, "line_id", &offset)) line_walk_aim(walk, offset);
}

bool line_walk_next_plane(LineWalk *walk) {
  walk->line = NULL;
  walk->next_line = 0;
  while (walk->next_plane < walk->end_plane) {
    walk->plane = &walk->profile->planes[walk->next_plane++];
    if (!walk->plane_name.data || text_equal(walk->plane->name, walk->plane_name)) return true;
  }
  walk->plane = NULL;
  return false;
}

bool line_walk_next_in_plane(LineWalk *walk, Error *err) {
  Plane *plane = walk->plane;
  if (!plane) return false;
  if (walk->next_line == 0) {
    if (!plane_load(plane, err)) return false;
    walk->end_line = plane->line_count;
    if (walk->targets_line) {
      narrow(plane->lines, sizeof(Line), offsetof(Line, offset), walk->target, &walk->next_line,
             &walk->end_line);
    }
  }
  while (walk->next_line < walk->end_line) {
    walk->line = &plane->lines[walk->next_line++];
    if (!walk->line_name.data || text_equal(walk->line->name, walk->line_name)) return true;
  }
  return false;
}

bool line_walk_next(LineWalk *walk, Error *err) {
  while (!line_walk_next_in_plane(walk, err)) {
    if (err->code != ERROR_NONE || !line_walk_next_plane(walk)) return false;
  }
  return true;
}

#include "tables/raw/event_walk.h"

static bool is_bounded(Range range) { return range.low != INT64_MIN || range.high != INT64_MAX; }

static bool range_has(Range range, int64_t value) {
  return range.low <= value && value <= range.high;
}

static bool wants_names(const EventWants *wants) {
  return wants->name.data || wants->display_name.data;
}

static bool wants_times(const EventWants *wants) {
  return is_bounded(wants->start_ps) || is_bounded(wants->end_ps);
}

void event_walk_start(EventWalk *walk, const Host *host, const Filter *filter,
                      const EventWants *wants) {
  const Range any = {INT64_MIN, INT64_MAX};
  line_walk_start(&walk->lines, host, filter, "plane", "line");
  walk->event_offset = walk->parent_offset = 0;
  const bool by_id = filter_offset(filter, "event_id", &walk->event_offset) ||
                     filter_offset(filter, "parent_id", &walk->parent_offset);
  if (by_id) line_walk_aim(&walk->lines, walk->event_offset + walk->parent_offset);
  walk->wants = wants && !by_id ? *wants : (EventWants){NO_TEXT, NO_TEXT, any, any, any};
  walk->wants_all = !wants_names(&walk->wants) && !wants_times(&walk->wants) &&
                    !is_bounded(walk->wants.duration_ps);
  walk->on_line = false;
  walk->typed_plane = NULL;
}

static bool mark_wanted_types(EventWalk *walk, Plane *plane, Error *err) {
  if (walk->typed_plane == plane) return true;
  if (!plane_load_names(plane, err)) return false;
  walk->wanted_types.count = 0;
  if (!array_reserve(&walk->wanted_types, plane->type_count)) return fail_no_memory(err);
  const EventWants *wants = &walk->wants;
  walk->plane_has_name = false;
  for (size_t i = 0; i < plane->type_count; i++) {
    const EventType *type = &plane->types[i];
    const bool wanted =
        (!wants->name.data || text_equal(type->name, wants->name)) &&
        (!wants->display_name.data || text_equal(type->display_name, wants->display_name));
    walk->wanted_types.items[i] = wanted;
    walk->plane_has_name |= wanted;
  }
  walk->typed_plane = plane;
  return true;
}

static bool list_events(EventWalk *walk, const Line *line, Error *err) {
  const uint64_t offset = walk->event_offset + walk->parent_offset;
  if (!line_event_index(line, offset, &walk->found_event, err)) return false;
  walk->listed = &walk->found_event;
  walk->listed_count = walk->found_event != NO_INDEX;
  if (walk->event_offset || walk->listed_count == 0) return true;
  const EventLists *children = line_children(line, err);
  if (!children) return false;
  walk->listed = children->events + children->starts[walk->found_event];
  walk->listed_count =
      children->starts[walk->found_event + 1] - children->starts[walk->found_event];
  return true;
}

static bool enter_line(EventWalk *walk, const Line *line, Error *err) {
  walk->listed = NULL;
  walk->times = NULL;
  scan_line(&walk->scan, line, NULL, err);
  if (walk->event_offset || walk->parent_offset) return list_events(walk, line, err);

  if (!wants_times(&walk->wants)) return true;
  walk->times = line_chunk_times(line, err);
  walk->next_chunk = 0;
  scan_piece(&walk->scan, (Piece){line, 0, 0}, NULL, err);
  return walk->times;
}

static bool enter_chunk(EventWalk *walk, Error *err) {
  const Line *line = walk->scan.line;
  const EventWants *wants = &walk->wants;
  while (walk->times && walk->next_chunk < line->chunk_count) {
    const uint32_t chunk = walk->next_chunk++;
    const ChunkTimes *times = &walk->times[chunk];
    if (times->first_start_ps > wants->start_ps.high ||
        times->last_start_ps < wants->start_ps.low || times->last_end_ps < wants->end_ps.low ||
        times->first_end_ps > wants->end_ps.high) {
      continue;
    }
    scan_piece(&walk->scan, (Piece){line, chunk, chunk + 1}, NULL, err);
    return true;
  }
  return false;
}

static bool is_wanted(const EventWalk *walk, const Event *event) {
  const EventWants *wants = &walk->wants;
  return (!walk->typed_plane || walk->wanted_types.items[event->type]) &&
         range_has(wants->start_ps, event->start_ps) &&
         range_has(wants->duration_ps, event->duration_ps) &&
         range_has(wants->end_ps, event->start_ps + event->duration_ps);
}

static bool next_on_line(EventWalk *walk, Error *err) {
  if (walk->listed) {
    if (walk->listed_count == 0) return false;
    walk->listed_count--;
    return scan_event_at(&walk->scan, *walk->listed++);
  }
  for (;;) {
    if (walk->typed_plane) scan_skip_types(&walk->scan, walk->wanted_types.items);
    if (scan_next(&walk->scan)) {
      if (walk->wants_all || is_wanted(walk, &walk->scan.event)) return true;
    } else if (walk->scan.failed || !enter_chunk(walk, err)) {
      return false;
    }
  }
}

// A plane that lacks the wanted name is left before its events are even counted.
static bool may_have_events(EventWalk *walk, Error *err) {
  Plane *plane = walk->lines.plane;
  if (!plane || !wants_names(&walk->wants)) return true;
  return mark_wanted_types(walk, plane, err) && walk->plane_has_name;
}

bool event_walk_next_in_plane(EventWalk *walk, Error *err) {
  while (!walk->on_line || !next_on_line(walk, err)) {
    walk->on_line = err->code == ERROR_NONE && may_have_events(walk, err) &&
                    line_walk_next_in_plane(&walk->lines, err) &&
                    enter_line(walk, walk->lines.line, err);
    if (!walk->on_line) return false;
  }
  return true;
}

void event_walk_finish(EventWalk *walk) {
  (void)scan_finish(&walk->scan);
  array_free(&walk->wanted_types);
}

bool scan_to_offset(Scan *scan, const Host *host, uint64_t offset, bool *found, Error *err) {
  *found = false;
  LineWalk lines = {.profile = host->profile, .end_plane = host->profile->plane_count};
  line_walk_aim(&lines, offset);
  if (!line_walk_next(&lines, err)) return err->code == ERROR_NONE;
  uint32_t index = NO_INDEX;
  if (!line_event_index(lines.line, offset, &index, err)) return false;
  if (index == NO_INDEX) return true;
  scan_line(scan, lines.line, NULL, err);
  scan_seek(scan, offset, index);
  *found = scan_next(scan);
  return !scan->failed;
}

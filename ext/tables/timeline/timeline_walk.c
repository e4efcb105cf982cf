#include "tables/timeline/timeline_walk.h"

#include "base/interrupt.h"

static const char *const own_names[OWN_STAT_COUNT] = {
    [OWN_GROUP_ID] = "group_id",
    [OWN_STEP_NAME] = "step_name",
    [OWN_IS_EAGER] = "is_eager",
    [OWN_CORRELATION_ID] = "correlation_id",
    [OWN_RUN_ID] = "run_id",
    [OWN_DEVICE_OFFSET] = "device_offset_ps",
    [OWN_DEVICE_DURATION] = "device_duration_ps",
    [OWN_PROGRAM_ID] = "program_id",
};

bool timeline_start(TimelineWalk *walk, Profile *profile, const Filter *filter, Error *err) {
  walk->profile = profile;
  walk->err = err;
  walk->wanted_plane = filter_text(filter, "plane");
  walk->wanted_line = filter_text(filter, "line");
  walk->starts = filter_range(filter, "start_ps");
  walk->ends = filter_range(filter, "end_ps");
  walk->tracks = NULL;
  walk->track = NULL;
  walk->groups = groups_of(profile, err);
  return walk->groups;
}

bool timeline_enter(TimelineWalk *walk, const Plane *plane) {
  walk->tracks = NULL;
  walk->track = NULL;
  if (walk->wanted_plane.data && !text_equal(plane->name, walk->wanted_plane)) return true;
  walk->plane_name = plane->name;
  walk->next_track = 0;
  walk->track_position = 0;
  stat_picker_free(&walk->picker);
  if (!stat_picker_init(&walk->picker, plane, own_names, OWN_STAT_COUNT, walk->err)) return false;
  walk->tracks = plane_tracks(plane, walk->err);
  return walk->tracks;
}

static bool is_bounded(Range range) { return range.low != INT64_MIN || range.high != INT64_MAX; }

static bool is_wanted(const TimelineWalk *walk, int64_t start_ps, int64_t duration_ps) {
  const int64_t end_ps = start_ps + duration_ps;
  return walk->starts.low <= start_ps && start_ps <= walk->starts.high &&
         walk->ends.low <= end_ps && end_ps <= walk->ends.high;
}

static bool enter_line(TimelineWalk *walk, const Line *line) {
  const StepEvents *steps = plane_steps(walk->groups, line->plane);
  const bool is_merged =
      walk->groups->computed && line == plane_step_line(walk->groups, line->plane);
  walk->steps = is_merged ? steps : NULL;
  walk->next_step = 0;
  walk->cursor = group_cursor(walk->groups, line);
  walk->times = NULL;
  scan_line(&walk->scan, line, NULL, walk->err);
  // A merged step may end later than the stored event that stands for it.
  if (is_merged || (!is_bounded(walk->starts) && !is_bounded(walk->ends))) return true;
  walk->next_chunk = 0;
  scan_piece(&walk->scan, (Piece){line, 0, 0}, NULL, walk->err);
  walk->times = line_chunk_times(line, walk->err);
  return walk->times;
}

static bool enter_track(TimelineWalk *walk) {
  while (walk->tracks && walk->next_track < walk->tracks->tracks.count) {
    const Track *track = &walk->tracks->tracks.items[walk->next_track++];
    if (walk->next_track > 1) {
      const Track *before = track - 1;
      walk->track_position += (int64_t)before->derived.count;
      walk->track_position += before->line ? before->line->event_count : 0;
    }
    if (walk->wanted_line.data && !text_equal(track->name, walk->wanted_line)) continue;
    walk->track = track;
    walk->line_name = track->name;
    walk->derived = (DerivedReader){&track->derived, walk->starts.high, walk->ends.low};
    return interrupt_check(walk->err) && (!track->line || enter_line(walk, track->line));
  }
  return false;
}

static bool next_derived(TimelineWalk *walk) {
  while (derived_reader_next(&walk->derived)) {
    const DerivedEvent *event = &walk->derived.event;
    if (!is_wanted(walk, event->start_ps, event->duration_ps)) continue;
    const DerivedType *type = &walk->tracks->types.items[event->type];
    walk->event = (TimelineEvent){
        .name = type->name,
        .display_name = type->display_name,
        .start_ps = event->start_ps,
        .duration_ps = event->duration_ps,
        .position = walk->track_position + (int64_t)walk->derived.taken - 1,
        .detail = &walk->tracks->details.items[event->detail],
    };
    return true;
  }
  return false;
}

static bool enter_chunk(TimelineWalk *walk) {
  const Line *line = walk->track->line;
  while (walk->times && !walk->scan.failed && walk->next_chunk < line->chunk_count) {
    const uint32_t chunk = walk->next_chunk++;
    const ChunkTimes *times = &walk->times[chunk];
    if (times->first_start_ps <= walk->starts.high && times->last_start_ps >= walk->starts.low &&
        times->first_end_ps <= walk->ends.high && times->last_end_ps >= walk->ends.low) {
      scan_piece(&walk->scan, (Piece){line, chunk, chunk + 1}, NULL, walk->err);
      return true;
    }
  }
  return false;
}

static bool take_stored(TimelineWalk *walk, const Event *event) {
  const StepEvent *step = NULL;
  if (walk->steps) {
    if (walk->next_step == walk->steps->count) return false;
    step = &walk->steps->items[walk->next_step];
    if (step->index != event->index) return false;
    walk->next_step++;
  }
  const int64_t duration_ps = step ? step->duration_ps : event->duration_ps;
  if (!is_wanted(walk, event->start_ps, duration_ps)) return false;
  const Plane *plane = walk->tracks->plane;
  walk->event = (TimelineEvent){
      .name = plane->types[event->type].name,
      .display_name = plane->types[event->type].display_name,
      .start_ps = event->start_ps,
      .duration_ps = duration_ps,
      .offset = event->offset,
      .position = walk->track_position + (int64_t)walk->track->derived.count + event->index,
      .role = plane_roles(walk->groups, plane)->by_type[event->type],
      .step = step,
  };
  return true;
}

static bool next_stored(TimelineWalk *walk) {
  do {
    while (scan_next(&walk->scan)) {
      if (take_stored(walk, &walk->scan.event)) return true;
    }
  } while (enter_chunk(walk));
  return false;
}

bool timeline_next(TimelineWalk *walk) {
  while (!walk->track || !(next_derived(walk) || (walk->track->line && next_stored(walk)))) {
    if (walk->err->code != ERROR_NONE || !enter_track(walk)) return false;
  }
  walk->event.end_ps = walk->event.start_ps + walk->event.duration_ps;
  walk->has_own = walk->has_stats = false;
  return true;
}

void timeline_finish(TimelineWalk *walk) {
  (void)scan_finish(&walk->scan);
  stat_picker_free(&walk->picker);
  stat_merger_free(&walk->merger);
  array_free(&walk->stats);
}

// The steps as each device sees them.

#include "facts/timeline/grouping.h"
#include "facts/timeline/plane_scan.h"

enum { GROUP_ID, DEVICE_OFFSET, DEVICE_DURATION, IDLE_TIME, STAT_COUNT };

static const char *const stat_names[STAT_COUNT] = {
    [GROUP_ID] = "group_id",
    [DEVICE_OFFSET] = "device_offset_ps",
    [DEVICE_DURATION] = "device_duration_ps",
    [IDLE_TIME] = "step_idle_time_ps",
};

static StepEvent step_over(const Event *event, int64_t group) {
  return (StepEvent){
      .group = group,
      .start_ps = event->start_ps,
      .duration_ps = event->duration_ps,
      .device_start_ps = event->start_ps,
      .device_duration_ps = event->duration_ps,
      .index = NO_INDEX,
  };
}

static bool read_markers(const Groups *groups, const Line *line, const StatPicker *picker,
                         StepEvents *markers, Error *err) {
  GroupCursor cursor = group_cursor(groups, line);
  Scan scan = {0};
  scan_line(&scan, line, picker, err);
  bool ok = true;
  while (ok && scan_next(&scan)) {
    const Stat *stats = scan.stats;
    StepEvent step = step_over(&scan.event, event_group(&cursor, &scan.event, &stats[GROUP_ID]));
    step.index = scan.event.index;
    step.idle_ps = stat_integer(&stats[IDLE_TIME]);
    if (stats[DEVICE_OFFSET].kind != STAT_ABSENT && stats[DEVICE_DURATION].kind != STAT_ABSENT) {
      step.device_start_ps = stat_integer(&stats[DEVICE_OFFSET]);
      step.device_duration_ps = stat_integer(&stats[DEVICE_DURATION]);
    }
    ok = array_push(markers, step) || fail_no_memory(err);
  }
  return scan_finish(&scan) && ok;
}

static void extend_step(StepEvent *step, const StepEvent *next, int64_t end_ps) {
  const int64_t device_end_ps = max_int(step->device_start_ps + step->device_duration_ps,
                                        next->device_start_ps + next->device_duration_ps);
  step->device_start_ps = min_int(step->device_start_ps, next->device_start_ps);
  step->device_duration_ps = device_end_ps - step->device_start_ps;
  step->duration_ps = end_ps - step->start_ps;
  step->idle_ps += next->idle_ps;
  step->merged = true;
}

// A step of the host's may run several programs. Ungrouped events go, unless all are.
static void merge_steps(StepEvents *steps) {
  size_t count = 0;
  int64_t open_group = NO_GROUP;
  for (size_t i = 0; i < steps->count; i++) {
    const StepEvent next = steps->items[i];
    if (next.group != NO_GROUP && next.group == open_group) {
      extend_step(&steps->items[count - 1], &next, next.start_ps + next.duration_ps);
    } else if (next.group != NO_GROUP) {
      steps->items[count++] = next;
    }
    open_group = next.group;
  }
  if (count > 0) steps->count = count;
}

static bool find_tpu_steps(const Groups *groups, PlaneGroups *tpu, const StatPicker *picker,
                           Error *err) {
  if (!read_markers(groups, tpu->grouping_line, picker, &tpu->markers, err)) return false;
  if (!groups->computed) return true;
  if (tpu->groups_by_steps) merge_steps(&tpu->markers);
  tpu->reach_ps = alloc_zeroed(tpu->markers.count, sizeof *tpu->reach_ps);
  if (!tpu->reach_ps) return fail_no_memory(err);
  int64_t reach_ps = INT64_MIN;
  for (size_t i = 0; i < tpu->markers.count; i++) {
    const StepEvent *marker = &tpu->markers.items[i];
    tpu->reach_ps[i] = reach_ps = max_int(reach_ps, marker->start_ps + marker->duration_ps);
  }
  return true;
}

// A stream's labels, as they are written anew.
typedef struct Stream {
  GroupCursor cursor;
  Labels labels;
  uint32_t next_index;
} Stream;

static bool relabel(Stream *stream, const Event *event, int64_t group) {
  const Stat absent = {STAT_ABSENT};
  const Label label = {event->index, event_is_eager(&stream->cursor, event, &absent), group};
  const Label *last = stream->labels.count > 0 ? array_last(&stream->labels) : NULL;
  const bool continues = last && event->index == stream->next_index && last->group == group &&
                         last->eager == label.eager;
  stream->next_index = event->index + 1;
  return continues || array_push(&stream->labels, label);
}

static bool add_to_steps(StepEvents *steps, const Event *event, int64_t group) {
  const StepEvent next = step_over(event, group);
  if (steps->count == 0) return array_push(steps, next);
  StepEvent *last = array_last(steps);
  if (last->index != NO_INDEX || last->group != group) return array_push(steps, next);
  extend_step(last, &next,
              max_int(last->start_ps + last->duration_ps, next.start_ps + next.duration_ps));
  return true;
}

// Over all streams in time order, an event without a group joins the one before it.
static bool follow_streams(PlaneScan *events, Stream *streams, StepEvents *steps, Error *err) {
  int64_t group = NO_GROUP;
  for (const Scan *scan; (scan = plane_scan_next(events));) {
    Stream *stream = &streams[scan->line - scan->line->plane->lines];
    const int64_t own = event_group(&stream->cursor, &scan->event, &scan->stats[GROUP_ID]);
    if (own != NO_GROUP) group = own;
    if (!relabel(stream, &scan->event, group) ||
        (group != NO_GROUP && !add_to_steps(steps, &scan->event, group))) {
      return fail_no_memory(err);
    }
  }
  return true;
}

static int compare_labels(const void *left, const void *right) {
  return COMPARE(((const Label *)left)->first, ((const Label *)right)->first);
}

static bool follow_gpu(const Groups *groups, const Plane *plane, const StatPicker *picker,
                       Error *err) {
  PlaneGroups *gpu = plane_groups(groups, plane);
  Stream *streams = alloc_zeroed(plane->line_count, sizeof *streams);
  if (!streams) return fail_no_memory(err);
  for (size_t i = 0; i < plane->line_count; i++) {
    streams[i].cursor = group_cursor(groups, &plane->lines[i]);
  }
  PlaneScan events;
  const bool ok = plane_scan_start(&events, plane->lines, plane->line_count, false, picker, err) &&
                  follow_streams(&events, streams, &gpu->markers, err);
  for (size_t i = 0; i < plane->line_count; i++) {
    if (streams[i].labels.count == 0) continue;
    array_sort(&streams[i].labels, compare_labels);
    array_free(&gpu->lines[i].labels);
    gpu->lines[i].labels = streams[i].labels;
  }
  free(streams);
  return plane_scan_finish(&events) && ok;
}

static bool find_gpu_steps(const Groups *groups, const Plane *plane, const StatPicker *picker,
                           Error *err) {
  StepEvents *steps = &plane_groups(groups, plane)->markers;
  for (size_t i = 0; i < plane->line_count; i++) {
    const Line *line = &plane->lines[i];
    const bool holds_steps = (uint32_t)line->file_id == FIRST_DERIVED_LINE;
    if (holds_steps && !read_markers(groups, line, picker, steps, err)) return false;
  }
  return groups->stored || !groups->any || follow_gpu(groups, plane, picker, err);
}

bool find_device_steps(const Groups *groups, const Plane *plane, Error *err) {
  PlaneGroups *device = plane_groups(groups, plane);
  if (plane->kind != PLANE_GPU && !device->grouping_line) return true;
  StatPicker picker = {0};
  const bool ok = stat_picker_init(&picker, plane, stat_names, STAT_COUNT, err) &&
                  (plane->kind == PLANE_GPU ? find_gpu_steps(groups, plane, &picker, err)
                                            : find_tpu_steps(groups, device, &picker, err));
  stat_picker_free(&picker);
  return ok;
}

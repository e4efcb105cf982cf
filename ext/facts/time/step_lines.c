#include "facts/time/step_lines.h"

#include "facts/timeline/order.h"

enum { GROUP_ID, STEP_NAME, DEVICE_OFFSET, DEVICE_DURATION, STAT_COUNT };
static const char *const stat_names[] = {[GROUP_ID] = "group_id",
                                         [STEP_NAME] = "step_name",
                                         [DEVICE_OFFSET] = "device_offset_ps",
                                         [DEVICE_DURATION] = "device_duration_ps"};

const Line *step_line(const Plane *plane) {
  const char *name = plane->kind == PLANE_SPARSE_CORE ? "Sparse Core Steps" : "Steps";
  const Line *line = plane_line(plane, name);
  return line && line->event_count > 0 ? line : NULL;
}

// The user's annotation at the root of a group, or NULL.
static const Group *annotation_of(const Groups *groups, int64_t id) {
  if (id < 0 || (uint64_t)id >= groups->list.count) return NULL;
  return groups->list.items[id].names_root ? &groups->list.items[id] : NULL;
}

// A step that no annotation accounts for has no name.
static DeviceStep step_of_event(const Scan *scan, const Group *annotation, size_t position) {
  const Event *event = &scan->event;
  DeviceStep step = {.start_ps = event->start_ps,
                     .device_start_ps = event->start_ps,
                     .duration_ps = event->duration_ps};
  if (stat_is_integer(&scan->stats[DEVICE_OFFSET]) &&
      stat_is_integer(&scan->stats[DEVICE_DURATION])) {
    step.device_start_ps = scan->stats[DEVICE_OFFSET].integer;
    step.duration_ps = scan->stats[DEVICE_DURATION].integer;
  }
  const Text stored_name = stat_text(&scan->stats[STEP_NAME]);
  if (annotation && annotation->step_num != NO_INT) {
    step.number = annotation->step_num;
  } else if (!text_to_int(text_after_last(stored_name, " "), &step.number) &&
             !text_to_int(scan->line->plane->types[event->type].name, &step.number)) {
    step.number = (int64_t)position;
  }
  if (annotation) step.name = annotation->name;
  return step;
}

static bool read_line(const Groups *groups, const Line *line, bool only_annotated, StepList *out,
                      Error *err) {
  StatPicker picker = {0};
  SortedScan sorted = {0};
  GroupCursor cursor = group_cursor(groups, line);
  int64_t open_group = NO_GROUP;
  bool ok = stat_picker_init(&picker, line->plane, stat_names, STAT_COUNT, err) &&
            sorted_scan_start(&sorted, line, &picker, err);
  while (ok && sorted_scan_next(&sorted)) {
    const Scan *scan = &sorted.scan;
    const int64_t group = event_group(&cursor, &scan->event, &scan->stats[GROUP_ID]);
    const Group *annotation = annotation_of(groups, group);
    if (only_annotated && !annotation) continue;
    const DeviceStep step = step_of_event(scan, annotation, out->count);
    if (group != NO_GROUP && group == open_group) {
      step_extend(array_last(out), step_end(&step));
    } else {
      ok = array_push(out, step) || fail_no_memory(err);
    }
    open_group = group;
  }
  ok = sorted_scan_finish(&sorted) && ok;
  stat_picker_free(&picker);
  return ok;
}

// Among annotated steps, one without an annotation was either launched before the capture began,
// or is a small program between steps. The first kind stays, numbered after its neighbours.
static void settle_unannotated(StepList *steps) {
  double annotated_ps = 0;
  size_t annotated = 0;
  for (size_t i = 0; i < steps->count; i++) {
    if (!steps->items[i].name.data) continue;
    annotated_ps += (double)steps->items[i].duration_ps;
    annotated++;
  }
  if (annotated == 0) return;

  size_t kept = 0;
  size_t first_annotated = NOT_FOUND;
  for (size_t i = 0; i < steps->count; i++) {
    DeviceStep step = steps->items[i];
    if (step.name.data) {
      if (first_annotated == NOT_FOUND) first_annotated = kept;
    } else if ((double)step.duration_ps < annotated_ps / (double)annotated / 2) {
      continue;
    } else if (kept > 0) {
      step.number = steps->items[kept - 1].number + 1;
    }
    steps->items[kept++] = step;
  }
  steps->count = kept;
  for (size_t i = first_annotated; i > 0; i--) {
    steps->items[i - 1].number = steps->items[i].number - 1;
  }
}

bool steps_on_line(const Groups *groups, const Line *line, StepList *out, Error *err) {
  if (!read_line(groups, line, false, out, err)) return false;
  settle_unannotated(out);
  return true;
}

bool annotated_modules(const Groups *groups, const Line *line, StepList *out, Error *err) {
  return read_line(groups, line, true, out, err);
}

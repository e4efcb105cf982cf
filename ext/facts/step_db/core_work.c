#include "facts/step_db/core_work.h"

#include "facts/step_db/tpu_ops.h"
#include "facts/timeline/order.h"

enum { GROUP_ID, DEVICE_OFFSET, DEVICE_DURATION, STAT_COUNT };
static const char *const stat_names[] = {[GROUP_ID] = "group_id",
                                         [DEVICE_OFFSET] = "device_offset_ps",
                                         [DEVICE_DURATION] = "device_duration_ps"};

// An op that is still running, on the device's clock.
typedef struct Frame {
  int64_t start_ps;
  int64_t end_ps;
  int64_t self_ps;
  int64_t *total_ps;  // What its self time adds to, or NULL.
} Frame;

typedef struct Walk {
  CoreWork *work;
  const TpuOpKind *kinds;
  GroupCursor cursor;
  GroupWork *recent;
  ARRAY(Frame) stack;
} Walk;

static GroupWork *find_group(const CoreWork *work, int64_t group) {
  const uint32_t index = int_map_get(&work->by_group, (uint64_t)group);
  return index == NO_INDEX ? NULL : &work->groups.items[index];
}

static bool add_markers(CoreWork *work, const StepEvents *markers) {
  for (size_t i = 0; i < markers->count; i++) {
    const StepEvent *marker = &markers->items[i];
    if (marker->group == NO_GROUP) continue;
    if (!find_group(work, marker->group) &&
        !(array_push(&work->groups, (GroupWork){.group = marker->group}) &&
          int_map_put(&work->by_group, (uint64_t)marker->group,
                      (uint32_t)work->groups.count - 1))) {
      return false;
    }
    marker_offer(&find_group(work, marker->group)->marker, marker->device_start_ps,
                 marker->device_duration_ps);
  }
  return true;
}

static void leave(Walk *walk) {
  const Frame *frame = &walk->stack.items[--walk->stack.count];
  if (frame->total_ps) *frame->total_ps += max_int(0, frame->self_ps);
}

static Frame frame_of(const Scan *scan) {
  const Stat *offset = &scan->stats[DEVICE_OFFSET];
  const Stat *duration = &scan->stats[DEVICE_DURATION];
  const bool has_device_span = offset->kind && duration->kind;
  const int64_t start_ps = has_device_span ? stat_integer(offset) : scan->event.start_ps;
  const int64_t duration_ps = has_device_span ? stat_integer(duration) : scan->event.duration_ps;
  return (Frame){.start_ps = start_ps, .end_ps = start_ps + duration_ps, .self_ps = duration_ps};
}

static bool enter(Walk *walk, const Scan *scan) {
  const TpuOpKind *kind = &walk->kinds[scan->event.type];
  walk->work->has_infeed |=
      kind->is_op && (kind->activity == CORE_INFEED || kind->activity == CORE_V0_INFEED);
  const int64_t group = event_group(&walk->cursor, &scan->event, &scan->stats[GROUP_ID]);
  if (group == NO_GROUP) return true;

  Frame frame = frame_of(scan);
  for (; walk->stack.count; leave(walk)) {
    Frame *parent = array_last(&walk->stack);
    if (parent->start_ps <= frame.start_ps && frame.end_ps <= parent->end_ps) {
      parent->self_ps -= frame.self_ps;
      break;
    }
  }
  if (!walk->recent || walk->recent->group != group) walk->recent = find_group(walk->work, group);
  if (walk->recent) {
    walk->recent->has_ops = true;
    if (kind->is_op) frame.total_ps = &walk->recent->self_ps[kind->activity];
  }
  return array_push(&walk->stack, frame);
}

static bool add_ops(CoreWork *work, const Line *line, const Groups *groups, Error *err) {
  TpuOpKind *kinds = tpu_op_kinds(line->plane, err);
  Walk walk = {.work = work, .kinds = kinds, .cursor = group_cursor(groups, line)};
  StatPicker picker = {0};
  SortedScan sorted = {0};
  bool ok = kinds && stat_picker_init(&picker, line->plane, stat_names, STAT_COUNT, err) &&
            sorted_scan_start(&sorted, line, &picker, err);
  while (ok && sorted_scan_next(&sorted)) ok = enter(&walk, &sorted.scan) || fail_no_memory(err);
  while (walk.stack.count) leave(&walk);
  ok = sorted_scan_finish(&sorted) && ok;
  stat_picker_free(&picker);
  array_free(&walk.stack);
  free(kinds);
  return ok;
}

const GroupWork *core_work_step(const CoreWork *work, const Plane *plane, int64_t group) {
  const GroupWork *found = find_group(work, group);
  return found && (found->has_ops || plane->kind == PLANE_SPARSE_CORE) ? found : NULL;
}

bool core_work_read(CoreWork *work, const Plane *plane, const Groups *groups, Error *err) {
  const bool is_sparse = plane->kind == PLANE_SPARSE_CORE;
  const Line *ops = plane_line(plane, is_sparse ? "Sparse Core Ops" : "XLA Ops");
  if (!add_markers(work, plane_steps(groups, plane))) return fail_no_memory(err);
  if (ops && !add_ops(work, ops, groups, err)) return false;
  for (size_t i = 0; i < work->groups.count; i++) {
    work->step_count += is_sparse || work->groups.items[i].has_ops;
  }
  return !is_sparse || (busy_add_core(&work->busy, plane, err) && busy_seal(&work->busy, err));
}

void core_work_free(CoreWork *work) {
  array_free(&work->groups);
  int_map_free(&work->by_group);
  busy_free(&work->busy);
}

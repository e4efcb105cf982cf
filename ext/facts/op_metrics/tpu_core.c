#include "facts/op_metrics/tpu_core.h"

#include "base/inlining.h"
#include "base/parallel.h"

// XProf's extent covers the op lines and the steps, on the device's clock. But it first derives a
// "Framework Ops" line from every event that has a `tf_op`, and that one is on the host's clock.
static const Cover nothing = {INT64_MAX, INT64_MIN};

static void widen(Cover *cover, int64_t start_ps, int64_t duration_ps) {
  cover->first_ps = min_int(cover->first_ps, start_ps);
  cover->last_ps = max_int(cover->last_ps, start_ps + duration_ps);
}

static Cover joined(Cover a, Cover b) {
  return (Cover){min_int(a.first_ps, b.first_ps), max_int(a.last_ps, b.last_ps)};
}

static bool covers(Cover outer, Cover inner) {
  return outer.first_ps <= inner.first_ps && inner.last_ps <= outer.last_ps;
}

typedef struct Meter {
  TpuCore *core;
  uint32_t *positions;  // By type: 1 + the place of its latest sum.
  size_t line_start;    // The first sum of the current line.
  Cover ops;
  Cover framework_ops;  // At first of the events with a `tf_op` of their own; later with `ops`.

  // For finding the others.
  StatPicker picker;
  Pieces pieces;
  Cover *piece_covers;
} Meter;

static void start_line(void *context) {
  Meter *meter = context;
  TpuCore *core = meter->core;
  while (core->sums.count > meter->line_start) {
    meter->positions[core->sums.items[--core->sums.count].type] = 0;
  }
}

// NULL when out of memory.
static OUT_OF_LINE TypeSum *start_sum(Meter *meter, const TpuEvent *event) {
  TpuCore *core = meter->core;
  const Offload *offload = tpu_event_offload(event);
  const TypeSum sum = {.times.min_ps = INT64_MAX,
                       .cover = nothing,
                       .type = event->type,
                       .has_offload = offload,
                       .offload = offload ? *offload : (Offload){0}};
  if (!array_push(&core->sums, sum)) return NULL;
  meter->positions[event->type] = (uint32_t)core->sums.count;
  return array_last(&core->sums);
}

static OUT_OF_LINE void count_with_extras(Meter *meter, TypeSum *sum, const TpuEvent *event) {
  const OpTimes times = tpu_event_times(event);
  op_times_add(&sum->times, &times);
  const int has_tf_op = event->extras->is_async ? 0 : event->extras->has_tf_op;
  if (has_tf_op)
    widen(has_tf_op > 0 ? &meter->framework_ops : &sum->cover, event->start_ps, event->duration_ps);
}

static bool count_events(void *context, const TpuEvent *events, size_t count, Error *err) {
  Meter *meter = context;
  Cover ops = meter->ops;
  for (const TpuEvent *event = events; event < events + count; event++) {
    widen(&ops, event->device_start_ps, event->time_ps);
    const uint32_t position = meter->positions[event->type];
    TypeSum *sum = position > meter->line_start ? &meter->core->sums.items[position - 1]
                                                : start_sum(meter, event);
    if (!sum) return fail_no_memory(err);
    if (event->extras) {
      count_with_extras(meter, sum, event);
      continue;
    }
    sum->times.occurrences++;
    sum->times.time_ps += event->time_ps;
    sum->times.self_ps += event->self_ps;
    sum->times.normalized_ps += event->normalized_ps;
    sum->times.min_ps = min_int(sum->times.min_ps, event->duration_ps);
    widen(&sum->cover, event->start_ps, event->duration_ps);
  }
  meter->ops = ops;
  return true;
}

enum { TF_OP, ASYNC, DEVICE_OFFSET, DEVICE_DURATION, STAT_COUNT };

static const char *const stat_names[STAT_COUNT] = {"tf_op", "_a", "device_offset_ps",
                                                   "device_duration_ps"};

// This reads the type's stats, so it is asked only where the answer can widen a cover.
static bool type_has_tf_op(const Meter *meter, uint32_t type) {
  Stat stats[STAT_COUNT];
  stat_pick(&meter->picker, meter->core->plane->types[type].stats, stats);
  return stat_text(&stats[TF_OP]).size > 0;
}

static void cover_sum(Meter *meter, const TypeSum *sum) {
  if (!covers(meter->framework_ops, sum->cover) && type_has_tf_op(meter, sum->type))
    meter->framework_ops = joined(meter->framework_ops, sum->cover);
}

// From both ends inwards, so that the cover is soon complete.
static void cover_op_lines(Meter *meter) {
  const TypeSum *sums = meter->core->sums.items;
  meter->framework_ops = joined(meter->framework_ops, meter->ops);
  for (size_t low = 0, high = meter->core->sums.count; low < high; low++, high--) {
    cover_sum(meter, &sums[low]);
    cover_sum(meter, &sums[high - 1]);
  }
}

static bool cover_framework_ops(void *context, size_t index, Error *err) {
  const Meter *meter = context;
  Cover cover = meter->framework_ops;
  Scan scan = {0};
  scan_piece(&scan, meter->pieces.items[index], &meter->picker, err);
  while (scan_next(&scan)) {
    const Event *event = &scan.event;
    const Cover span = {event->start_ps, event->start_ps + event->duration_ps};
    if (covers(cover, span) || stat_integer(&scan.stats[ASYNC])) continue;
    const Stat *own = &scan.stats[TF_OP];
    if (own->kind ? stat_text(own).size > 0 : type_has_tf_op(meter, event->type))
      cover = joined(cover, span);
  }
  meter->piece_covers[index] = cover;
  return scan_finish(&scan);
}

static bool cover_other_lines(Meter *meter, Error *err) {
  const Plane *plane = meter->core->plane;
  for (size_t i = 0; plane_has_stat_name(plane, "tf_op") && i < plane->line_count; i++) {
    const Line *line = &plane->lines[i];
    if (is_tpu_op_line(line) || text_is(line->name, "Async XLA Ops")) continue;
    if (!line_split(line, &meter->pieces, err)) return false;
  }
  meter->piece_covers = alloc_zeroed(meter->pieces.count, sizeof(Cover));
  if (!meter->piece_covers) return fail_no_memory(err);
  if (!parallel_for(meter->pieces.count, cover_framework_ops, meter, err)) return false;
  for (size_t i = 0; i < meter->pieces.count; i++) {
    meter->framework_ops = joined(meter->framework_ops, meter->piece_covers[i]);
  }
  return true;
}

static bool cover_stored_steps(const Plane *plane, Cover *cover, Error *err) {
  const Line *line = plane_line(plane, "Steps");
  if (!line) return true;
  StatPicker picker;
  if (!stat_picker_init(&picker, plane, stat_names, STAT_COUNT, err)) return false;
  Scan scan = {0};
  scan_line(&scan, line, &picker, err);
  while (scan_next(&scan)) {
    const Stat *offset = &scan.stats[DEVICE_OFFSET];
    const Stat *duration = &scan.stats[DEVICE_DURATION];
    if (offset->kind && duration->kind)
      widen(cover, stat_integer(offset), stat_integer(duration));
    else
      widen(cover, scan.event.start_ps, scan.event.duration_ps);
  }
  stat_picker_free(&picker);
  return scan_finish(&scan);
}

// Grouping may drop some steps. It is costly, so it is consulted only if that can change the cover.
static bool cover_steps(const Plane *plane, bool is_grouped, Cover *cover, Error *err) {
  Cover with_all = *cover;
  if (!cover_stored_steps(plane, &with_all, err)) return false;
  if (with_all.first_ps == cover->first_ps && with_all.last_ps == cover->last_ps) return true;
  bool may_drop = false;
  if (!is_grouped && !profile_may_have_roots(plane->profile, &may_drop, err)) return false;
  if (!may_drop) {
    *cover = with_all;
    return true;
  }
  const Groups *groups = groups_of(plane->profile, err);
  if (!groups) return false;
  const StepEvents *steps = plane_steps(groups, plane);
  for (size_t i = 0; i < steps->count; i++) {
    widen(cover, steps->items[i].device_start_ps, steps->items[i].device_duration_ps);
  }
  return true;
}

static bool find_extent(Meter *meter, Error *err) {
  const Plane *plane = meter->core->plane;
  bool is_grouped = false;
  if (plane_has_stat_name(plane, "group_id") &&
      !profile_is_grouped(plane->profile, &is_grouped, err))
    return false;
  // A file that was grouped before gets no derived line.
  if (!is_grouped) {
    cover_op_lines(meter);
    if (!cover_other_lines(meter, err)) return false;
  }
  Cover cover = is_grouped ? meter->ops : meter->framework_ops;
  if (!cover_steps(plane, is_grouped, &cover, err)) return false;
  meter->core->extent_ps = cover.first_ps < cover.last_ps ? cover.last_ps - cover.first_ps : 0;
  return true;
}

static bool measure(Meter *meter, Error *err) {
  const Plane *plane = meter->core->plane;
  if (!stat_picker_init(&meter->picker, plane, stat_names, ASYNC + 1, err)) return false;
  if (!array_reserve(&meter->core->sums, plane->type_count)) return fail_no_memory(err);
  const TpuVisitor visitor = {meter, count_events, start_line, NULL};
  for (size_t i = 0; i < plane->line_count; i++) {
    meter->line_start = meter->core->sums.count;
    const Line *line = &plane->lines[i];
    if (is_tpu_op_line(line) && !tpu_events_visit(line, &visitor, err)) return false;
  }
  return find_extent(meter, err);
}

bool tpu_core_measure(TpuCore *core, Error *err) {
  // Here and not ahead for all cores, so that no core waits for another to load.
  if (!plane_load(core->plane, err)) return false;
  Meter meter = {.core = core, .ops = nothing, .framework_ops = nothing};
  meter.positions = alloc_zeroed(core->plane->type_count, sizeof *meter.positions);
  const bool ok = meter.positions ? measure(&meter, err) : fail_no_memory(err);
  free(meter.positions);
  free(meter.piece_covers);
  array_free(&meter.pieces);
  stat_picker_free(&meter.picker);
  return ok;
}

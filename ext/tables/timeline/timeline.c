// SELECT step, op, sum(duration_ps) / 1e6 AS us FROM xprof_timeline
// WHERE device = 'GPU:0' AND op IS NOT NULL GROUP BY step, op;
#include "facts/time/steps.h"
#include "facts/timeline/event_ops.h"
#include "tables/timeline/timeline_walk.h"

typedef struct TimelineRow {
  TimelineWalk walk;
  size_t next_plane;
  const EventOps *ops;  // Once a column has needed them.
  Text stepped_device;  // Whose steps `steps` are.
  StepRange steps;
} TimelineRow;

static bool start(void *state, Host *host, const Filter *filter, Error *err) {
  TimelineRow *row = state;
  row->next_plane = 0;
  row->ops = NULL;
  row->stepped_device = NO_TEXT;
  return timeline_start(&row->walk, host->profile, filter, err);
}

static bool next(void *state, Error *err) {
  TimelineRow *row = state;
  const Profile *profile = row->walk.profile;
  while (!timeline_next(&row->walk)) {
    if (err->code != ERROR_NONE || row->next_plane == profile->plane_count ||
        !timeline_enter(&row->walk, &profile->planes[row->next_plane++])) {
      return false;
    }
  }
  return true;
}

static void finish(void *state) { timeline_finish(&((TimelineRow *)state)->walk); }

static TimelineWalk *walk_of(void *row) { return &((TimelineRow *)row)->walk; }

static bool display_name(void *row, Cell *cell) {
  const Text name = walk_of(row)->event.display_name;
  cell->value = text_value(name.data ? name : TEXT_OF(""));
  return true;
}

static bool find_op(TimelineRow *row, EventOp *found, Error *err) {
  const TimelineWalk *walk = &row->walk;
  const PlaneKind kind = walk->tracks->plane->kind;
  *found = (EventOp){NULL, NULL};
  if (walk->event.detail || (kind != PLANE_GPU && kind != PLANE_HOST)) return true;
  if (!row->ops) row->ops = event_ops_of(walk->profile, err);
  if (row->ops) *found = event_op(row->ops, walk->track->line, walk->scan.event.index);
  return row->ops;
}

// NO_TEXT for the host's own work.
static bool find_device(TimelineRow *row, Text *name, Error *err) {
  const Plane *plane = row->walk.tracks->plane;
  if (plane->kind == PLANE_GPU || plane_is_tpu(plane)) {
    *name = text_skip(plane->name, strlen("/device:"));
    return true;
  }
  EventOp found;
  const bool ok = find_op(row, &found, err);
  *name = found.device ? found.device->name : NO_TEXT;
  return ok;
}

static bool device(void *row, Cell *cell) {
  Text name;
  const bool ok = find_device(row, &name, cell->err);
  cell->value = text_value(name);
  return ok;
}

static bool group_id(void *row, Cell *cell) {
  cell->value = integer_value(timeline_group(walk_of(row)));
  return true;
}

static bool find_device_steps(TimelineRow *row, Text device, Error *err) {
  if (text_equal(device, row->stepped_device)) return true;
  const Activity *activity = activity_of(row->walk.profile, err);
  const DeviceSteps *steps = activity ? device_steps_of(row->walk.profile, err) : NULL;
  row->stepped_device = NO_TEXT;
  row->steps = (StepRange){NULL, 0};
  for (size_t i = 0; steps && i < activity->devices.count; i++) {
    if (!text_equal(activity->devices.items[i].name, device)) continue;
    row->stepped_device = activity->devices.items[i].name;
    row->steps = steps->by_device[i];
  }
  return steps;
}

// The step that the event starts in, on the host's axis: derived events have no other.
static int64_t step_by_time(StepRange steps, int64_t time_ps) {
  size_t low = 0;
  for (size_t high = steps.count; low < high;) {
    const size_t middle = low + (high - low) / 2;
    if (steps.items[middle].start_ps <= time_ps) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  const DeviceStep *last = low > 0 ? &steps.items[low - 1] : NULL;
  return last && time_ps - last->start_ps <= last->duration_ps ? last->number : NO_INT;
}

static bool step(void *state, Cell *cell) {
  TimelineRow *row = state;
  const Groups *groups = row->walk.groups;
  const int64_t group = timeline_group(&row->walk);
  if ((uint64_t)group < groups->list.count && groups->list.items[group].step_num != NO_INT) {
    cell->value = integer_value(groups->list.items[group].step_num);
    return true;
  }
  Text device;
  if (!find_device(row, &device, cell->err)) return false;
  if (device.data && !find_device_steps(row, device, cell->err)) return false;
  const bool by_time = device.data && row->steps.count > 0;
  cell->value = integer_value(by_time ? step_by_time(row->steps, row->walk.event.start_ps) : group);
  return true;
}

static bool step_name(void *row, Cell *cell) {
  cell->value = text_value(group_name(walk_of(row)->groups, timeline_group(walk_of(row))));
  return true;
}

// A TPU keeps what it knows of an op with the event's type.
static Stat program_stat(TimelineWalk *walk) {
  const Plane *plane = walk->tracks->plane;
  if (walk->event.detail || !plane_is_tpu(plane)) return *timeline_own(walk, OWN_PROGRAM_ID);
  Stat inherited[OWN_STAT_COUNT];
  stat_pick(&walk->picker, plane->types[walk->scan.event.type].stats, inherited);
  return inherited[OWN_PROGRAM_ID];
}

static bool program_id(void *row, Cell *cell) {
  const Stat program = program_stat(walk_of(row));
  if (!stat_is_integer(&program)) return true;
  buffer_add_uint(cell->scratch, (uint64_t)program.integer);
  cell->value = text_value(buffer_text(cell->scratch));
  return true;
}

static Text tpu_op(const TimelineWalk *walk) {
  const Text line = walk->track->name;
  if (!text_is(line, "XLA Ops") && !text_is(line, "Sparse Core Ops")) return NO_TEXT;
  return tpu_op_name(&walk->tracks->plane->types[walk->scan.event.type]);
}

static bool op(void *row, Cell *cell) {
  const TimelineWalk *walk = walk_of(row);
  EventOp found;
  if (!find_op(row, &found, cell->err)) return false;
  if (found.op) cell->value = text_value(found.op->name);
  if (!walk->event.detail && plane_is_tpu(walk->tracks->plane))
    cell->value = text_value(tpu_op(walk));
  return true;
}

static bool launch_id(void *row, Cell *cell) {
  const Launch *launch = NULL;
  if (walk_of(row)->tracks->plane->kind != PLANE_GPU) return true;
  if (!timeline_launch(walk_of(row), &launch)) return false;
  cell->value = id_value(cell->host, launch ? launch->offset : 0);
  return true;
}

static bool stats(void *row, Cell *cell) {
  TimelineWalk *walk = walk_of(row);
  if (!timeline_stats(walk)) return false;
  buffer_add_char(cell->scratch, '{');
  for (size_t i = 0; i < walk->stats.count; i++) {
    if (i > 0) buffer_add_char(cell->scratch, ',');
    buffer_add_json(cell->scratch, walk->stats.items[i].name);
    buffer_add_char(cell->scratch, ':');
    add_stat_json(cell->scratch, &walk->stats.items[i].value);
  }
  buffer_add_char(cell->scratch, '}');
  cell->value = text_value(buffer_text(cell->scratch));
  return true;
}

static const Column columns[] = {
    ID_COLUMN("event_id", TimelineRow, walk.event.offset,
              "Joins to xprof_events. NULL for an event that preprocessing adds."),
    RUN_COLUMN,
    HOST_COLUMN,
    COLUMN_AS("plane", TimelineRow, walk.plane_name, "The plane's name.", .pushdown = PUSH_COARSE),
    COLUMN_AS("line", TimelineRow, walk.line_name,
              "The name of its line, which may be a derived one, such as 'Framework Ops'.",
              .pushdown = PUSH_COARSE),
    COLUMN_AS("name", TimelineRow, walk.event.name, "The event's name."),
    COMPUTED_COLUMN("display_name", VALUE_TEXT, display_name, "A shorter name; often empty."),
    COLUMN_AS("start_ps", TimelineRow, walk.event.start_ps, "When it began, on its host's axis.",
              .pushdown = PUSH_RANGE),
    COLUMN_AS("duration_ps", TimelineRow, walk.event.duration_ps, "0 for an instant."),
    COLUMN_AS("end_ps", TimelineRow, walk.event.end_ps, "`start_ps + duration_ps`.",
              .pushdown = PUSH_RANGE),
    COMPUTED_COLUMN("device", VALUE_TEXT, device,
                    "Such as 'TPU:0' or 'GPU:6', and 'CPU:0' for an op on a CPU. NULL for other "
                    "work of the host."),
    COMPUTED_COLUMN(
        "step", VALUE_INTEGER, step,
        "Its step, as xprof_step_stats numbers them: that of the marker which led to it, else on a "
        "device the one that it starts in, else `group_id`. NULL outside any step."),
    COMPUTED_COLUMN("program_id", VALUE_TEXT, program_id,
                    "The XLA program that it belongs to, or NULL."),
    COMPUTED_COLUMN("op", VALUE_TEXT, op,
                    "The op that it executes, as xprof_op_stats names it. NULL for any other "
                    "event, such as a derived one."),
    COMPUTED_COLUMN("group_id", VALUE_INTEGER, group_id,
                    "XProf's own number for the step, from 0 in each file. NULL outside any step."),
    COMPUTED_COLUMN("step_name", VALUE_TEXT, step_name,
                    "XProf's name for the step, such as 'train 7'. NULL outside any step, and in "
                    "a file that was grouped when it was written."),
    COMPUTED_COLUMN("launch_id", VALUE_INTEGER, launch_id,
                    "For a GPU's kernel or copy, the `event_id` of the host's call that launched "
                    "it; else NULL.",
                    .is_id = true),
    COMPUTED_COLUMN("stats", VALUE_TEXT, stats,
                    "As in xprof_events, with what preprocessing adds: `group_id`, `step_name`, "
                    "`is_eager` and the stats of derived events."),
};

const Table timeline_table = {
    .name = "xprof_timeline",
    .doc =
        "One row per event after XProf's preprocessing: with its device, step and op, and with "
        "the lines that XProf derives.",
    COLUMNS(columns),
    .stream = {sizeof(TimelineRow), start, next, finish},
};

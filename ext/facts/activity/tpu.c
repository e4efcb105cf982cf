// The ops of a TensorCore or SparseCore: each event on its line of ops is one execution.
//
// Such a line has millions of events, so it is read again for each walk. What is kept is the self
// time of the events that contain others, and the stragglers: the file is sorted by the host's
// clock, so a few events come too late by the device's. A walk merges those in.
#include "facts/activity/draft.h"
#include "facts/timeline/order.h"
#include "xspace/nester.h"

enum { DEVICE_OFFSET, DEVICE_DURATION, EVENT_STAT_COUNT };
static const char *const event_stat_names[] = {
    [DEVICE_OFFSET] = "device_offset_ps",
    [DEVICE_DURATION] = "device_duration_ps",
};

enum { PROGRAM_ID, CATEGORY, TF_OP, TYPE_STAT_COUNT };
static const char *const type_stat_names[] = {
    [PROGRAM_ID] = "program_id",
    [CATEGORY] = "hlo_category",
    [TF_OP] = "tf_op",
};

typedef struct Parent {
  size_t position;  // In the walk.
  int64_t covered_ps;
} Parent;

struct OpLine {
  const Line *line;
  StatPicker picker;
  uint32_t *op_plus_one;  // By event type; 0 until an event has that type.
  ARRAY(Parent) parents;  // Ascending by position.
};

typedef struct Reader {
  Draft *draft;
  const Plane *plane;
  OpLine *ops;
  StatPicker type_picker;
  IntMap module_types;  // From a program id to the event type "module(id)".
  Scan scan;
  Nester nester;
  size_t last_open;  // The position of the latest event that can contain others.
  Error *err;
} Reader;

static bool holds_ops(const Line *line) {
  return line->event_count &&
         (text_is(line->name, "XLA Ops") || text_is(line->name, "Sparse Core Ops"));
}

// Takes "module(id)" apart.
static bool split_module_name(Text name, Text *module, uint64_t *id) {
  enum { LONGEST_ID = 22 };
  if (!text_ends_with(name, ")") || text_starts_with(name, "%")) return false;
  const size_t tail = name.size > LONGEST_ID ? name.size - LONGEST_ID : 0;
  const size_t open = text_find_last_char(text_skip(name, tail), '(');
  if (open == NOT_FOUND) return false;
  *module = text_head(name, tail + open);
  return text_to_uint(text_skip(text_head(name, name.size - 1), tail + open + 1), id);
}

static bool index_modules(Reader *reader) {
  for (uint32_t type = 0; type < reader->plane->type_count; type++) {
    Text module;
    uint64_t id = 0;
    if (!split_module_name(reader->plane->types[type].name, &module, &id)) continue;
    if (!int_map_put(&reader->module_types, id, type)) return fail_no_memory(reader->err);
  }
  return true;
}

Text tpu_op_name(const EventType *type) {
  if (type->display_name.size) return type->display_name;
  const Text name = text_head(type->name, text_find(type->name, " = "));
  return text_skip(name, text_starts_with(name, "%"));
}

static Op describe(const Reader *reader, const EventType *type) {
  Stat stats[TYPE_STAT_COUNT];
  stat_pick(&reader->type_picker, type->stats, stats);
  Op op = {
      .origin = OP_FROM_HLO,
      .program = {(uint64_t)stat_integer(&stats[PROGRAM_ID]), stat_is_integer(&stats[PROGRAM_ID])},
      .name = tpu_op_name(type),
      .category = stat_text(&stats[CATEGORY]),
      .on_sparse_core = reader->plane->kind == PLANE_SPARSE_CORE,
      .plane = reader->plane,
      .type = type,
  };
  // The stat is "name:type", and a name stack may itself hold colons.
  const Text tf_op = stat_text(&stats[TF_OP]);
  op.name_stack = text_head(tf_op, text_find_last_char(tf_op, ':'));
  const uint32_t module_type = int_map_get(&reader->module_types, op.program.value);
  uint64_t id = 0;
  if (op.program.known && module_type != NO_INDEX) {
    split_module_name(reader->plane->types[module_type].name, &op.module, &id);
  }
  return op;
}

static DeviceEvent scanned_event(const Scan *scan, const OpLine *ops) {
  const Event *event = &scan->event;
  const bool on_device_clock = stat_is_integer(&scan->stats[DEVICE_OFFSET]) &&
                               stat_is_integer(&scan->stats[DEVICE_DURATION]);
  const int64_t duration_ps =
      max_int(0, on_device_clock ? scan->stats[DEVICE_DURATION].integer : event->duration_ps);
  return (DeviceEvent){
      .start_ps = on_device_clock ? scan->stats[DEVICE_OFFSET].integer : event->start_ps,
      .duration_ps = duration_ps,
      .self_ps = duration_ps,
      .host_start_ps = event->start_ps,
      .launch_ps = NO_INT,
      .run_id = NO_INT,
      .op = ops->op_plus_one[event->type] - 1,
      .type = event->type,
      .line = (uint32_t)(scan->line - scan->line->plane->lines),
      .index = event->index,
      .starts_execution = true,
  };
}

// Passes over aggregates, which have no place in time.
static bool next_timed(Scan *scan) {
  while (scan_next(scan)) {
    if (scan->event.occurrences == NO_INT) return true;
  }
  return false;
}

static bool read_event(Reader *reader, DeviceEvent *event) {
  const uint32_t type = reader->scan.event.type;
  uint32_t *op_plus_one = &reader->ops->op_plus_one[type];
  if (!*op_plus_one) {
    const Op op = describe(reader, &reader->plane->types[type]);
    *op_plus_one = op_set_add(&reader->draft->ops, &op) + 1;
    if (!*op_plus_one) return false;
  }
  *event = scanned_event(&reader->scan, reader->ops);
  return true;
}

static bool precedes(const DeviceEvent *a, const DeviceEvent *b) {
  return compare_spans(a->start_ps, a->duration_ps, b->start_ps, b->duration_ps) < 0;
}

static const DeviceEvent before_all = {.start_ps = INT64_MIN, .duration_ps = INT64_MAX};

// Reads the line's next event that is no straggler into `ahead`.
static void read_ahead(DeviceWalk *walk) {
  while ((walk->has_ahead = next_timed(&walk->scan))) {
    const DeviceEvent event = scanned_event(&walk->scan, walk->device->op_line);
    if (precedes(&event, &walk->ahead)) continue;
    walk->ahead = event;
    return;
  }
}

static bool next_in_order(DeviceWalk *walk) {
  const DeviceEvents *stragglers = &walk->device->events;
  const DeviceEvent *straggler =
      walk->next_straggler < stragglers->count ? &stragglers->items[walk->next_straggler] : NULL;
  if (straggler && (!walk->has_ahead || precedes(straggler, &walk->ahead))) {
    walk->event = *straggler;
    walk->next_straggler++;
  } else if (walk->has_ahead) {
    walk->event = walk->ahead;
    read_ahead(walk);
  } else {
    return false;
  }
  if (walk->event.op != NO_INDEX) return !walk->scan.failed;
  walk->failed = true;
  return fail(walk->err, ERROR_CHANGED, "%s: the file has changed since it was opened",
              source_label(walk->device->plane->profile->source));
}

// A span's tag holds its op, and above that the place in `parents` that it will take if the next
// event lies inside it.
static bool count_event(Reader *reader, const DeviceEvent *event) {
  OpLine *ops = reader->ops;
  const size_t position = reader->draft->device.event_count;
  draft_count(reader->draft, event);
  if (!event->duration_ps) return true;
  Nested nested;
  if (!nester_add(&reader->nester, event->start_ps, event->duration_ps, event->op, &nested)) {
    return false;
  }
  if (nested.taken_ps) {
    const uint32_t slot = (uint32_t)(nested.parent_tag >> 32);
    if (slot == ops->parents.count && !array_push(&ops->parents, (Parent){reader->last_open, 0})) {
      return false;
    }
    ops->parents.items[slot].covered_ps += nested.taken_ps;
    reader->draft->ops.list.items[(uint32_t)nested.parent_tag].totals.self_ps -= nested.taken_ps;
  }
  array_last(&reader->nester.open)->tag |= (uint64_t)ops->parents.count << 32;
  reader->last_open = position;
  return true;
}

// Counts the events for as long as there is no straggler. All those of a further line are.
static bool read_line(Reader *reader, const Line *line) {
  DeviceEvents *stragglers = &reader->draft->device.events;
  if (!reader->ops->line) reader->ops->line = line;
  DeviceEvent last = before_all;
  bool ok = true;
  scan_line(&reader->scan, line, &reader->ops->picker, reader->err);
  while (ok && next_timed(&reader->scan)) {
    DeviceEvent event;
    if (!read_event(reader, &event)) {
      ok = false;
    } else if (line != reader->ops->line || precedes(&event, &last)) {
      ok = array_push(stragglers, event);
    } else {
      last = event;
      ok = stragglers->count || count_event(reader, &event);
    }
  }
  return (ok || fail_no_memory(reader->err)) && !reader->scan.failed;
}

static bool count_with_stragglers(Reader *reader) {
  Draft *draft = reader->draft;
  if (!device_events_sort(&draft->device.events, reader->err)) return false;
  draft->device.event_count = reader->ops->parents.count = reader->nester.open.count = 0;
  for (size_t i = 0; i < draft->ops.list.count; i++) {
    draft->ops.list.items[i].totals = (OpTotals){.min_event_ps = INT64_MAX};
  }
  DeviceWalk walk;
  bool ok = true;
  device_walk_start(&walk, &draft->device, reader->err);
  while (ok && next_in_order(&walk)) {
    ok = count_event(reader, &walk.event) || fail_no_memory(reader->err);
  }
  return device_walk_finish(&walk) && ok;
}

static bool read_plane(Reader *reader) {
  const Plane *plane = reader->plane;
  OpLine *ops = reader->ops;
  ops->op_plus_one = alloc_zeroed(plane->type_count, sizeof *ops->op_plus_one);
  if (!ops->op_plus_one) return fail_no_memory(reader->err);
  if (!stat_picker_init(&ops->picker, plane, event_stat_names, EVENT_STAT_COUNT, reader->err) ||
      !stat_picker_init(&reader->type_picker, plane, type_stat_names, TYPE_STAT_COUNT,
                        reader->err) ||
      !index_modules(reader)) {
    return false;
  }
  for (size_t i = 0; i < plane->line_count; i++) {
    if (holds_ops(&plane->lines[i]) && !read_line(reader, &plane->lines[i])) return false;
  }
  return !reader->draft->device.events.count || count_with_stragglers(reader);
}

bool tpu_read(Draft *draft, Error *err) {
  draft->device.op_line = calloc(1, sizeof(OpLine));
  if (!draft->device.op_line) return fail_no_memory(err);
  Reader reader = {draft, draft->device.plane, draft->device.op_line, .err = err};
  const bool ok = read_plane(&reader);
  stat_picker_free(&reader.type_picker);
  int_map_free(&reader.module_types);
  nester_free(&reader.nester);
  return scan_finish(&reader.scan) && ok;
}

void op_line_renumber(OpLine *line, const uint32_t *new_index) {
  for (size_t type = 0; type < line->picker.plane->type_count; type++) {
    uint32_t *op_plus_one = &line->op_plus_one[type];
    if (*op_plus_one) *op_plus_one = new_index[*op_plus_one - 1] + 1;
  }
}

void op_line_start(DeviceWalk *walk) {
  const OpLine *ops = walk->device->op_line;
  scan_line(&walk->scan, ops->line, &ops->picker, walk->err);
  walk->ahead = before_all;
  read_ahead(walk);
}

bool op_line_next(DeviceWalk *walk) {
  const OpLine *ops = walk->device->op_line;
  if (!next_in_order(walk)) return false;
  if (walk->next_parent < ops->parents.count &&
      ops->parents.items[walk->next_parent].position == walk->position) {
    walk->event.self_ps -= ops->parents.items[walk->next_parent++].covered_ps;
    walk->event.has_children = true;
  }
  walk->position++;
  return true;
}

void op_line_free(OpLine *line) {
  if (!line) return;
  stat_picker_free(&line->picker);
  free(line->op_plus_one);
  array_free(&line->parents);
  free(line);
}

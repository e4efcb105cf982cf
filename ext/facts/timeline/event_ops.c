#include "facts/timeline/event_ops.h"

#include "xspace/fact.h"

typedef struct Entry {
  uint32_t device_plus_one;  // 0 for an event that is no op.
  uint32_t op;
} Entry;

struct EventOps {
  const Activity *activity;
  IntMap by_line;  // From a line's offset into `lines`; only for those with ops.
  ARRAY(Entry *) lines;
  Arena arena;
};

// NULL when out of memory.
static Entry *entries_of(EventOps *ops, const Line *line) {
  const uint32_t known = int_map_get(&ops->by_line, line->offset);
  if (known != NO_INDEX) return ops->lines.items[known];
  Entry *entries = arena_zeroed(&ops->arena, line->event_count, sizeof *entries);
  const bool added = entries &&
                     int_map_put(&ops->by_line, line->offset, (uint32_t)ops->lines.count) &&
                     array_push(&ops->lines, entries);
  return added ? entries : NULL;
}

static bool add_device(EventOps *ops, uint32_t number, Error *err) {
  const ActiveDevice *device = &ops->activity->devices.items[number];
  DeviceWalk walk;
  device_walk_start(&walk, device, err);
  bool ok = true;
  while (ok && device_walk_next(&walk)) {
    Entry *entries = entries_of(ops, &device->plane->lines[walk.event.line]);
    if (entries) entries[walk.event.index] = (Entry){number + 1, walk.event.op};
    ok = entries || fail_no_memory(err);
  }
  return device_walk_finish(&walk) && ok;
}

static bool build(Profile *profile, void *fact, Error *err) {
  EventOps *ops = fact;
  ops->activity = activity_of(profile, err);
  bool ok = ops->activity;
  for (uint32_t i = 0; ok && i < ops->activity->devices.count; i++) {
    const PlaneKind kind = ops->activity->devices.items[i].plane->kind;
    if (kind == PLANE_GPU || kind == PLANE_HOST) ok = add_device(ops, i, err);
  }
  return ok;
}

static void destroy(void *fact) {
  EventOps *ops = fact;
  int_map_free(&ops->by_line);
  array_free(&ops->lines);
  arena_free(&ops->arena);
}

const EventOps *event_ops_of(Profile *profile, Error *err) {
  static const FactKind kind = {sizeof(EventOps), build, destroy};
  return fact_get(profile, &kind, err);
}

EventOp event_op(const EventOps *ops, const Line *line, uint32_t index) {
  const uint32_t known = int_map_get(&ops->by_line, line->offset);
  const Entry entry = known == NO_INDEX ? (Entry){0, 0} : ops->lines.items[known][index];
  if (entry.device_plus_one == 0) return (EventOp){NULL, NULL};
  return (EventOp){&ops->activity->devices.items[entry.device_plus_one - 1],
                   &ops->activity->ops.items[entry.op]};
}

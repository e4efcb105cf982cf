// The stats of an event after preprocessing.

#include "tables/timeline/timeline_walk.h"

typedef struct Additions {
  ShownStat items[8];
  size_t count;
} Additions;

const Stat *timeline_own(TimelineWalk *walk, OwnStat name) {
  static const Stat absent = {STAT_ABSENT};
  if (walk->event.detail || !(walk->picker.known & 1U << name)) return &absent;
  if (!walk->has_own) stat_pick(&walk->picker, walk->scan.event.stats, walk->own);
  walk->has_own = true;
  return &walk->own[name];
}

static bool has_own(TimelineWalk *walk, OwnStat name) {
  return timeline_own(walk, name)->kind != STAT_ABSENT;
}

int64_t timeline_group(TimelineWalk *walk) {
  if (walk->event.detail) return walk->event.detail->group;
  return event_group(&walk->cursor, &walk->scan.event, timeline_own(walk, OWN_GROUP_ID));
}

bool timeline_launch(TimelineWalk *walk, const Launch **launch) {
  *launch = NULL;
  const Stat *correlation = timeline_own(walk, OWN_CORRELATION_ID);
  if (!stat_is_integer(correlation)) return true;
  const Launches *launches = launches_of(walk->profile, walk->err);
  if (launches) *launch = launch_of(launches, correlation->integer);
  return launches;
}

static void add_number(Additions *added, const char *name, StatKind kind, int64_t value) {
  added->items[added->count++] = shown_number(name, kind, value);
}

static void add_step_name(Additions *added, Text name) {
  const ShownStat stat = {TEXT_OF("step_name"), {.kind = STAT_TEXT, .text = name}};
  if (name.data) added->items[added->count++] = stat;
}

static void add_tpu_step(Additions *added, TimelineWalk *walk, const StepEvent *step) {
  if (step->group == NO_GROUP) return;
  add_step_name(added, group_name(walk->groups, step->group));
  add_number(added, "step_idle_time_ps", STAT_INT, step->idle_ps);
  if (step->merged && has_own(walk, OWN_DEVICE_OFFSET) && has_own(walk, OWN_DEVICE_DURATION)) {
    add_number(added, "device_offset_ps", STAT_UINT, step->device_start_ps);
    add_number(added, "device_duration_ps", STAT_UINT, step->device_duration_ps);
  }
}

static bool gets_eager_flag(TimelineWalk *walk) {
  const Plane *plane = walk->tracks->plane;
  if (!walk->groups->computed || plane_is_tpu(plane)) return false;
  if (walk->event.role == ROLE_TF_OP) return true;
  return role_allows_kernel(walk->event.role) && !text_is(plane->name, "/host:CPU") &&
         has_own(walk, OWN_CORRELATION_ID);
}

static void find_additions(Additions *added, TimelineWalk *walk) {
  static const Stat absent = {STAT_ABSENT};
  const Event *event = &walk->scan.event;
  const int64_t group = event_assigned_group(&walk->cursor, event);
  if (group != NO_GROUP) add_number(added, "group_id", STAT_INT, group);
  if (walk->event.step) {
    add_tpu_step(added, walk, walk->event.step);
  } else if (group != NO_GROUP) {
    add_step_name(added, event_step_name(&walk->cursor, event, &absent));
  }
  if (gets_eager_flag(walk)) {
    add_number(added, "is_eager", STAT_INT, event_is_eager(&walk->cursor, event, &absent));
  }
  if (role_has_host_run_id(walk->event.role) && has_own(walk, OWN_RUN_ID)) {
    const uint64_t run_id = (uint64_t)stat_integer(timeline_own(walk, OWN_RUN_ID));
    add_number(added, "run_id", STAT_INT, (int64_t)role_run_id(walk->event.role, run_id));
  }
}

static bool is_replaced(const Additions *added, Text name) {
  for (size_t i = 0; i < added->count; i++) {
    if (text_equal(added->items[i].name, name)) return true;
  }
  return false;
}

static bool list_stored(TimelineWalk *walk) {
  Additions added;
  added.count = 0;
  if (!walk->groups->stored) find_additions(&added, walk);
  if (!event_stats_merge(&walk->scan, &walk->merger)) return false;
  ShownStats *stats = &walk->stats;
  if (!array_reserve(stats, walk->merger.stats.count + added.count))
    return fail_no_memory(walk->err);
  for (size_t i = 0; i < walk->merger.stats.count; i++) {
    const struct NamedStat *own = &walk->merger.stats.items[i];
    const Text name = walk->tracks->plane->stat_names[own->name];
    if (!is_replaced(&added, name)) stats->items[stats->count++] = (ShownStat){name, own->stat};
  }
  for (size_t i = 0; i < added.count; i++) stats->items[stats->count++] = added.items[i];
  return true;
}

static bool list_derived(TimelineWalk *walk, const Detail *detail) {
  ShownStats *stats = &walk->stats;
  if (!array_reserve(stats, detail->stat_count + 1)) return fail_no_memory(walk->err);
  if (detail->group != NO_GROUP) {
    stats->items[stats->count++] = shown_number("group_id", STAT_INT, detail->group);
  }
  for (uint32_t i = 0; i < detail->stat_count; i++) {
    stats->items[stats->count++] = walk->tracks->stats.items[detail->first_stat + i];
  }
  return true;
}

bool timeline_stats(TimelineWalk *walk) {
  if (walk->has_stats) return true;
  walk->stats.count = 0;
  walk->has_stats = walk->event.detail ? list_derived(walk, walk->event.detail) : list_stored(walk);
  return walk->has_stats;
}

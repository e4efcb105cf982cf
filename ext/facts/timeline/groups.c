#include "base/parallel.h"
#include "facts/timeline/grouping.h"
#include "xspace/fact.h"

static bool is_host_or_device(const Plane *plane) {
  static const char *const prefixes[] = {
      "/host:CPU",       "/host:metadata", "/host:CUPTI", "/host:python-tracer",
      "/host:tfstreamz", "Host CPUs",      "Syscalls",    "/host:__ScopeRangeCallStack__",
      "/device",         "/custom:",       "#Chip",
  };
  for (size_t i = 0; i < COUNT_OF(prefixes); i++) {
    if (text_starts_with(plane->name, prefixes[i])) return true;
  }
  return false;
}

static const Line *last_line_with_events(const Plane *plane, const char *name, const char *other) {
  const Line *found = NULL;
  for (size_t i = 0; i < plane->line_count; i++) {
    const Line *line = &plane->lines[i];
    if (text_is(line->name, name) || text_is(line->name, other)) found = line;
  }
  return found && found->event_count > 0 ? found : NULL;
}

static bool survey_plane(void *context, size_t index, Error *err) {
  const Groups *groups = context;
  const Plane *plane = &groups->profile->planes[index];
  PlaneGroups *own = &groups->planes[index];
  own->lines = alloc_zeroed(plane->line_count, sizeof *own->lines);
  if (!own->lines) return fail_no_memory(err);
  if (plane_is_tpu(plane)) {
    const Line *steps = last_line_with_events(plane, "Steps", "Sparse Core Steps");
    own->groups_by_steps = steps;
    own->grouping_line =
        steps ? steps : last_line_with_events(plane, "XLA Modules", "Sparse Core Modules");
  }
  return roles_init(&own->roles, plane, err);
}

static bool looks_grouped(const Plane *plane) {
  return plane_has_stat_name(plane, "group_id") || !is_host_or_device(plane);
}

bool profile_is_grouped(Profile *profile, bool *out, Error *err) {
  *out = true;
  for (size_t i = 0; *out && i < profile->plane_count; i++) {
    if (!plane_load_names(&profile->planes[i], err)) return false;
    *out = looks_grouped(&profile->planes[i]);
  }
  return true;
}

static void choose_mode(Groups *groups) {
  bool has_loop_op = false;
  groups->stored = true;
  for (size_t i = 0; i < groups->profile->plane_count; i++) {
    const Plane *plane = &groups->profile->planes[i];
    groups->any |= plane_has_stat_name(plane, "group_id");
    groups->stored &= looks_grouped(plane);
    has_loop_op |= (groups->planes[i].roles.present & ROLE_BIT(ROLE_LOOP_OP)) != 0;
  }
  groups->computed = !groups->stored && !has_loop_op;
}

typedef struct PlaneWork {
  const Groups *groups;
  const Plane *plane;
} PlaneWork;

static bool find_regions_of_line(void *context, size_t index, Error *err) {
  const PlaneWork *work = context;
  return find_regions(work->groups, &work->plane->lines[index], err);
}

static bool find_all_regions(const Groups *groups, Error *err) {
  const uint32_t markers = ROLE_BIT(ROLE_START_REGION) | ROLE_BIT(ROLE_STOP_REGION);
  for (size_t i = 0; i < groups->profile->plane_count; i++) {
    PlaneWork work = {groups, &groups->profile->planes[i]};
    if ((groups->planes[i].roles.present & markers) != markers) continue;
    if (!parallel_for(work.plane->line_count, find_regions_of_line, &work, err)) return false;
  }
  return true;
}

static bool find_steps_of_plane(void *context, size_t index, Error *err) {
  const Groups *groups = context;
  return find_device_steps(groups, &groups->profile->planes[index], err);
}

static bool build(Profile *profile, void *fact, Error *err) {
  Groups *groups = fact;
  groups->profile = profile;
  groups->planes = alloc_zeroed(profile->plane_count, sizeof *groups->planes);
  if (!groups->planes) return fail_no_memory(err);
  if (!planes_load(profile, ALL_PLANES, err) ||
      !parallel_for(profile->plane_count, survey_plane, groups, err)) {
    return false;
  }
  choose_mode(groups);
  if (!groups->stored && !find_all_regions(groups, err)) return false;
  if (groups->computed && !assign_groups(groups, err)) return false;
  groups->any |= groups->list.count > 0;
  return parallel_for(profile->plane_count, find_steps_of_plane, groups, err);
}

static void destroy(void *fact) {
  Groups *groups = fact;
  for (size_t p = 0; groups->planes && p < groups->profile->plane_count; p++) {
    PlaneGroups *plane = &groups->planes[p];
    for (size_t i = 0; plane->lines && i < groups->profile->planes[p].line_count; i++) {
      array_free(&plane->lines[i].labels);
      array_free(&plane->lines[i].regions);
    }
    free(plane->lines);
    free(plane->roles.by_type);
    free(plane->reach_ps);
    array_free(&plane->markers);
  }
  free(groups->planes);
  array_free(&groups->list);
  array_free(&groups->links);
  arena_free(&groups->arena);
}

const Groups *groups_of(Profile *profile, Error *err) {
  static const FactKind kind = {sizeof(Groups), build, destroy};
  return fact_get(profile, &kind, err);
}

static const Group *find_group(const Groups *groups, int64_t group) {
  return (uint64_t)group < groups->list.count ? &groups->list.items[group] : NULL;
}

Text group_name(const Groups *groups, int64_t group) {
  const Group *found = find_group(groups, group);
  return found ? found->name : NO_TEXT;
}

const StepEvents *plane_steps(const Groups *groups, const Plane *plane) {
  static const StepEvents none = {0};
  const PlaneGroups *device = plane_groups(groups, plane);
  return plane->kind == PLANE_GPU || device->groups_by_steps ? &device->markers : &none;
}

const Line *plane_step_line(const Groups *groups, const Plane *plane) {
  const PlaneGroups *device = plane_groups(groups, plane);
  return device->groups_by_steps ? device->grouping_line : NULL;
}

const EventRoles *plane_roles(const Groups *groups, const Plane *plane) {
  return &plane_groups(groups, plane)->roles;
}

const Regions *line_regions(const Groups *groups, const Line *line) {
  return &line_groups(groups, line)->regions;
}

GroupCursor group_cursor(const Groups *groups, const Line *line) {
  const PlaneGroups *plane = plane_groups(groups, line->plane);
  const bool follows =
      plane->reach_ps && line != plane_step_line(groups, line->plane) && !line_is_counters(line);
  return (GroupCursor){groups, line, line_groups(groups, line), follows ? plane : NULL, 0, 0};
}

// Both searches start from their last answer, which is usually the next one too.
static Label find_label(GroupCursor *cursor, uint32_t index) {
  const Label *labels = cursor->labels->labels.items;
  const size_t count = cursor->labels->labels.count;
  if (count == 0 || index < labels[0].first) return (Label){0, false, NO_GROUP};
  size_t low = cursor->label;
  if (labels[low].first > index) low = 0;
  size_t high = low + 1 < count && labels[low + 1].first <= index ? count : low + 1;
  while (high - low > 1) {
    const size_t middle = low + (high - low) / 2;
    *(labels[middle].first <= index ? &low : &high) = middle;
  }
  cursor->label = low;
  return labels[low];
}

static int64_t overlapping_group(GroupCursor *cursor, const Event *event) {
  const StepEvents *markers = &cursor->overlapping->markers;
  const int64_t *reach_ps = cursor->overlapping->reach_ps;
  size_t low = cursor->marker;
  if (low > 0 && reach_ps[low - 1] >= event->start_ps) low = 0;
  size_t high = low < markers->count && reach_ps[low] < event->start_ps ? markers->count : low;
  while (low < high) {
    const size_t middle = low + (high - low) / 2;
    if (reach_ps[middle] < event->start_ps) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  cursor->marker = low;
  const bool overlaps =
      low < markers->count && markers->items[low].start_ps <= event->start_ps + event->duration_ps;
  return overlaps ? markers->items[low].group : NO_GROUP;
}

int64_t event_assigned_group(GroupCursor *cursor, const Event *event) {
  const int64_t overlapped = cursor->overlapping ? overlapping_group(cursor, event) : NO_GROUP;
  return overlapped != NO_GROUP ? overlapped : find_label(cursor, event->index).group;
}

int64_t event_group(GroupCursor *cursor, const Event *event, const Stat *group_id) {
  const int64_t linked = find_label(cursor, event->index).group;
  if (linked != NO_GROUP) return linked;
  if (group_id->kind != STAT_ABSENT) return stat_signed(group_id);
  return cursor->overlapping ? overlapping_group(cursor, event) : NO_GROUP;
}

bool event_is_eager(GroupCursor *cursor, const Event *event, const Stat *is_eager) {
  if (!cursor->groups->computed || cursor->overlapping) return stat_signed(is_eager) != 0;
  return find_label(cursor, event->index).eager;
}

Text event_step_name(GroupCursor *cursor, const Event *event, const Stat *step_name) {
  const Group *group = find_group(cursor->groups, event_assigned_group(cursor, event));
  const bool is_root = group && group->line == cursor->line && group->index == event->index;
  return is_root && group->names_root ? group->name : stat_text(step_name);
}

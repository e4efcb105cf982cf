// GPU steps: every grouped kernel and copy, of all GPUs together. The host plays no part.
#include "base/parallel.h"
#include "facts/framework_op.h"
#include "facts/step_db/sources.h"

enum { CORRELATION_ID, GROUP_ID, SHAPE, STAT_COUNT };
static const char *const stat_names[] = {
    [CORRELATION_ID] = "correlation_id", [GROUP_ID] = "group_id", [SHAPE] = "shape"};

// XProf's quirk: CUDA's copies are named "MemcpyH2D" and so on, and thus count as compute.
static StepActivity activity_of_name(Text name) {
  const FrameworkOp op = framework_op_split(name);
  if (op.kind == FRAMEWORK_MEMCPY) {
    if (text_is(op.type, "MemcpyHToD")) return STEP_HOST_TO_DEVICE;
    if (text_is(op.type, "MemcpyDToH")) return STEP_DEVICE_TO_HOST;
    if (text_is(op.type, "MemcpyDToD")) return STEP_DEVICE_TO_DEVICE;
  }
  if (text_starts_with_any_case(name, "nccl")) return STEP_COLLECTIVES;
  const bool is_half = text_contains(name, "half") || text_contains(name, "fp16");
  return is_half ? STEP_COMPUTE_16 : STEP_COMPUTE_32;
}

// A kernel's tensor shapes, where there are any, say more about its precision than its name.
static StepActivity refine_precision(StepActivity activity, Text shapes) {
  if (activity < STEP_COMPUTE_32 || !shapes.size) return activity;
  return text_contains(shapes, "half") ? STEP_COMPUTE_16 : STEP_COMPUTE_32;
}

static bool add_stream(Scan *scan, GroupCursor cursor, const StepActivity *activities,
                       Drafts *drafts) {
  while (scan_next(scan)) {
    const Stat *launch = &scan->stats[CORRELATION_ID];
    if (launch->kind == STAT_ABSENT || stat_signed(launch) < 0) continue;
    const Event *event = &scan->event;
    const int64_t group = event_group(&cursor, event, &scan->stats[GROUP_ID]);
    if (group < 0) continue;
    const StepActivity activity =
        refine_precision(activities[event->type], stat_text(&scan->stats[SHAPE]));
    Draft *draft = drafts_get(drafts, group);
    if (!draft || !draft_add_work(draft, activity, event->start_ps, event->duration_ps)) {
      return fail_no_memory(scan->err);
    }
  }
  return !scan->failed;
}

typedef struct Gpus {
  const Groups *groups;
  Drafts *by_plane;
} Gpus;

static bool add_work(void *context, size_t index, Error *err) {
  const Gpus *gpus = context;
  const Plane *plane = &gpus->groups->profile->planes[index];
  if (plane->kind != PLANE_GPU || !plane_steps(gpus->groups, plane)->count) return true;
  StepActivity *activities = alloc_zeroed(plane->type_count, sizeof *activities);
  if (!activities) return fail_no_memory(err);
  for (size_t i = 0; i < plane->type_count; i++) {
    activities[i] = activity_of_name(plane->types[i].name);
  }

  StatPicker picker = {0};
  Scan scan = {0};
  bool ok = stat_picker_init(&picker, plane, stat_names, STAT_COUNT, err);
  for (const Line *line = plane->lines; ok && line < plane->lines + plane->line_count; line++) {
    if (line_is_derived(line)) continue;
    scan_line(&scan, line, &picker, err);
    ok = add_stream(&scan, group_cursor(gpus->groups, line), activities, &gpus->by_plane[index]);
  }
  stat_picker_free(&picker);
  free(activities);
  return scan_finish(&scan) && ok;
}

// A GPU contributes to the steps for which it has both a marker and work.
static bool unite(Drafts *all, Drafts *own, const StepEvents *markers) {
  for (size_t i = 0; i < markers->count; i++) {
    const StepEvent *marker = &markers->items[i];
    const uint32_t index = int_map_get(&own->by_group, (uint64_t)marker->group);
    if (index == NO_INDEX) continue;
    Draft *part = &own->list.items[index];
    Draft *whole = drafts_get(all, marker->group);
    if (!whole || !array_reserve(&whole->edges, part->edges.count)) return false;
    marker_offer(&whole->marker, marker->start_ps, marker->duration_ps);
    for (size_t e = 0; e < part->edges.count; e++) {
      whole->edges.items[whole->edges.count++] = part->edges.items[e];
    }
    array_free(&part->edges);
  }
  return true;
}

bool draft_gpu_steps(Profile *profile, const Groups *groups, Drafts *drafts, Error *err) {
  Gpus gpus = {groups, alloc_zeroed(profile->plane_count, sizeof(Drafts))};
  if (!gpus.by_plane) return fail_no_memory(err);
  bool ok = parallel_for(profile->plane_count, add_work, &gpus, err);
  for (size_t i = 0; i < profile->plane_count; i++) {
    ok = ok && (unite(drafts, &gpus.by_plane[i], plane_steps(groups, &profile->planes[i])) ||
                fail_no_memory(err));
    drafts_free(&gpus.by_plane[i]);
  }
  free(gpus.by_plane);
  return ok;
}

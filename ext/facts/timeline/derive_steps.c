// A GPU's two lines about steps: when each ran there, and when the host launched its work.

#include "facts/timeline/derived.h"

enum { DEVICE_ID, CORRELATION_ID, GROUP_ID, STAT_COUNT };

static const char *const stat_names[STAT_COUNT] = {
    [DEVICE_ID] = "device_id", [CORRELATION_ID] = "correlation_id", [GROUP_ID] = "group_id"};

typedef struct LaunchSpan {
  int64_t count;
  int64_t start_ps;
  int64_t end_ps;
  int64_t total_ps;
  int64_t longest_ps;
} LaunchSpan;

void derive_gpu_steps(Deriver *deriver) {
  const StepEvents *steps = plane_steps(deriver->groups, deriver->out->plane);
  DerivedEvents events = {0};
  for (size_t i = 0; i < steps->count; i++) {
    const StepEvent *step = &steps->items[i];
    if (step->index != NO_INDEX) continue;
    const ShownStat name = {TEXT_OF("step_name"),
                            {.kind = STAT_TEXT, .text = group_name(deriver->groups, step->group)}};
    buffer_clear(&deriver->text);
    buffer_add_int(&deriver->text, step->group);
    const DerivedEvent event = {
        step->start_ps, step->duration_ps, derive_type(deriver, deriver_text(deriver), NO_TEXT),
        derive_detail(deriver, step->group, &name, name.value.text.data ? 1 : 0)};
    derive_event(deriver, &events, event);
  }
  derive_track(deriver, TEXT_OF("Steps"), FIRST_DERIVED_LINE + STEPS_LINE, &events);
}

static void add_launch(LaunchSpan *span, const Event *event) {
  const int64_t end_ps = event->start_ps + event->duration_ps;
  span->start_ps = span->count ? min_int(span->start_ps, event->start_ps) : event->start_ps;
  span->end_ps = span->count ? max_int(span->end_ps, end_ps) : end_ps;
  span->longest_ps = max_int(span->longest_ps, event->duration_ps);
  span->total_ps += event->duration_ps;
  span->count++;
}

// XProf takes every name that starts with "cu" for a call other than a launch.
static bool sum_launches(const Groups *groups, const Line *line, const StatPicker *picker,
                         int64_t device, LaunchSpan *by_group, Error *err) {
  GroupCursor cursor = group_cursor(groups, line);
  Scan scan = {0};
  scan_line(&scan, line, picker, err);
  while (scan_next(&scan)) {
    const Stat *stats = scan.stats;
    if (stats[CORRELATION_ID].kind == STAT_ABSENT || stats[DEVICE_ID].kind == STAT_ABSENT ||
        stat_integer(&stats[DEVICE_ID]) != device ||
        text_starts_with(line->plane->types[scan.event.type].name, "cu")) {
      continue;
    }
    const int64_t group = event_group(&cursor, &scan.event, &stats[GROUP_ID]);
    if ((uint64_t)group < groups->list.count) add_launch(&by_group[group], &scan.event);
  }
  return scan_finish(&scan);
}

static ShownStat shown_us(const char *name, int64_t ps) {
  return (ShownStat){text_from(name), {.kind = STAT_REAL, .real = (double)ps / 1e6}};
}

static void add_launch_track(Deriver *deriver, const LaunchSpan *by_group) {
  DerivedEvents events = {0};
  for (int64_t group = 0; group < (int64_t)deriver->groups->list.count; group++) {
    const LaunchSpan *span = &by_group[group];
    if (span->count == 0) continue;
    const ShownStat stats[] = {shown_number("num_launches", STAT_INT, span->count),
                               shown_us("max_launch_time_us", span->longest_ps),
                               shown_us("avg_launch_time_us", span->total_ps / span->count)};
    buffer_clear(&deriver->text);
    buffer_add_string(&deriver->text, "Launch Stats for ");
    buffer_add(&deriver->text, group_name(deriver->groups, group));
    const DerivedEvent event = {span->start_ps, span->end_ps - span->start_ps,
                                derive_type(deriver, deriver_text(deriver), NO_TEXT),
                                derive_detail(deriver, group, stats, COUNT_OF(stats))};
    derive_event(deriver, &events, event);
  }
  derive_track(deriver, TEXT_OF("Launch Stats"), FIRST_DERIVED_LINE + LAUNCH_STATS_LINE, &events);
}

bool derive_launch_stats(Deriver *deriver, Error *err) {
  const Groups *groups = deriver->groups;
  const Plane *host = profile_plane(groups->profile, "/host:CPU");
  if (!host || groups->list.count == 0) return true;
  int64_t device = 0;  // XProf counts the GPU planes of the file, whatever their names.
  for (const Plane *plane = groups->profile->planes; plane < deriver->out->plane; plane++) {
    device += plane->kind == PLANE_GPU;
  }
  LaunchSpan *by_group = alloc_zeroed(groups->list.count, sizeof *by_group);
  if (!by_group) return fail_no_memory(err);
  StatPicker picker = {0};
  bool ok = stat_picker_init(&picker, host, stat_names, STAT_COUNT, err);
  for (size_t i = 0; ok && i < host->line_count; i++) {
    const Line *line = &host->lines[i];
    ok = line_is_derived(line) || sum_launches(groups, line, &picker, device, by_group, err);
  }
  if (ok) add_launch_track(deriver, by_group);
  stat_picker_free(&picker);
  free(by_group);
  return ok;
}

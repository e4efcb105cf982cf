#include "facts/timeline/derived.h"
#include "xspace/fact.h"

enum { MOST_LANES = 256 };

// Viewers round to nanoseconds, and would find events that are closer than this to overlap.
enum { LANE_GAP_PS = 1000 };

typedef struct AllTracks {
  PlaneTracks *planes;
  size_t count;
} AllTracks;

static void add_regions(Deriver *deriver, Track *track) {
  const Regions *regions = line_regions(deriver->groups, track->line);
  for (size_t i = 0; i < regions->count; i++) {
    const Region *region = &regions->items[i];
    const DerivedEvent event = {
        region->start_ps, region->duration_ps,
        derive_type(deriver, TEXT_OF("ThreadpoolListener::Region"), NO_TEXT),
        derive_detail(deriver, region->group, NULL, 0)};
    derive_event(deriver, &track->derived, event);
  }
}

static bool add_stored_tracks(Deriver *deriver) {
  PlaneTracks *out = deriver->out;
  for (size_t i = 0; i < out->plane->line_count; i++) {
    const Line *line = &out->plane->lines[i];
    const Track track = {
        .line = line,
        .name = line->name,
        .title = line->display_name.size > 0 ? line->display_name : line->name,
        .tid = (uint32_t)(line->display_id ? line->display_id : line->file_id),
    };
    if (!array_push(&out->tracks, track)) return false;
    add_regions(deriver, array_last(&out->tracks));
  }
  return true;
}

static void remove_empty_tracks(PlaneTracks *out) {
  size_t count = 0;
  for (size_t i = 0; i < out->tracks.count; i++) {
    const Track *track = &out->tracks.items[i];
    if (!track->line || track->line->event_count > 0) out->tracks.items[count++] = *track;
  }
  out->tracks.count = count;
}

static bool derive_lines(Deriver *deriver, Error *err) {
  const Plane *plane = deriver->out->plane;
  if (deriver->groups->stored) return true;
  if (plane->kind == PLANE_GPU) {
    derive_gpu_steps(deriver);
    if (!derive_gpu_lines(deriver, err) || !derive_launch_stats(deriver, err)) return false;
  } else if (plane->kind != PLANE_TPU) {
    return true;
  } else if (!derive_tpu_lines(deriver, err)) {
    return false;
  }
  remove_empty_tracks(deriver->out);
  return true;
}

// Each event takes the first lane that is free. With all in use, it shares the last.
static bool assign_lanes(Track *track, Error *err) {
  track->lanes = alloc_zeroed(track->line->event_count, 1);
  if (!track->lanes) return fail_no_memory(err);
  int64_t ends_ps[MOST_LANES] = {0};
  SortedScan sorted = {0};
  const bool ok = sorted_scan_start(&sorted, track->line, NULL, err);
  while (ok && sorted_scan_next(&sorted)) {
    const Event *event = &sorted.scan.event;
    uint32_t lane = 0;
    while (lane < track->lane_count && lane < MOST_LANES - 1 && ends_ps[lane] > event->start_ps) {
      lane++;
    }
    if (lane == track->lane_count) track->lane_count++;
    ends_ps[lane] = event->start_ps + event->duration_ps + LANE_GAP_PS;
    track->lanes[event->index] = (uint8_t)lane;
  }
  return sorted_scan_finish(&sorted) && ok;
}

static bool spread_async_ops(PlaneTracks *out, Error *err) {
  for (size_t i = 0; i < out->tracks.count; i++) {
    if (track_is_async(&out->tracks.items[i])) return assign_lanes(&out->tracks.items[i], err);
  }
  return true;
}

static void clear_tracks(PlaneTracks *out) {
  for (size_t i = 0; i < out->tracks.count; i++) {
    derived_events_free(&out->tracks.items[i].derived);
    free(out->tracks.items[i].lanes);
  }
  array_free(&out->tracks);
  array_free(&out->types);
  array_free(&out->details);
  array_free(&out->stats);
  arena_free(&out->arena);
}

static bool build_plane(void *context, Error *err) {
  PlaneTracks *out = context;
  Deriver deriver = {.out = out, .groups = groups_of(out->plane->profile, err)};
  const bool ok = deriver.groups && (add_stored_tracks(&deriver) || fail_no_memory(err)) &&
                  derive_lines(&deriver, err) && (!deriver.failed || fail_no_memory(err)) &&
                  spread_async_ops(out, err);
  deriver_free(&deriver);
  if (!ok) clear_tracks(out);
  return ok;
}

static bool build(Profile *profile, void *fact, Error *err) {
  AllTracks *all = fact;
  all->planes = alloc_zeroed(profile->plane_count, sizeof *all->planes);
  if (!all->planes) return fail_no_memory(err);
  for (; all->count < profile->plane_count; all->count++) {
    all->planes[all->count].plane = &profile->planes[all->count];
  }
  return true;
}

static void destroy(void *fact) {
  AllTracks *all = fact;
  for (size_t i = 0; i < all->count; i++) clear_tracks(&all->planes[i]);
  free(all->planes);
}

const PlaneTracks *plane_tracks(const Plane *plane, Error *err) {
  static const FactKind kind = {sizeof(AllTracks), build, destroy};
  const AllTracks *all = fact_get(plane->profile, &kind, err);
  if (!all) return NULL;
  PlaneTracks *tracks = &all->planes[plane - plane->profile->planes];
  return lazy_run(&tracks->built, build_plane, tracks, err) ? tracks : NULL;
}

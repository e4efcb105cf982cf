#include "facts/clock.h"

#include "base/number.h"
#include "base/parallel.h"
#include "xspace/fact.h"

static int64_t recorded_time(const Plane *environment, const char *name) {
  if (!environment) return NO_INT;
  const Stat stat = plane_stat(environment, name);
  return stat_integer(&stat) > 0 ? stat.integer : NO_INT;
}

static bool build_clock(Profile *profile, void *fact, Error *err) {
  Plane *environment = profile_plane(profile, "Task Environment");
  int64_t epoch_ns = 0;
  if (environment && !plane_load(environment, err)) return false;
  if (!profile_epoch_ns(profile, &epoch_ns, err)) return false;
  *(Clock *)fact = (Clock){
      .start_unix_ns = epoch_ns ? epoch_ns : recorded_time(environment, "profile_start_time"),
      .stop_unix_ns = recorded_time(environment, "profile_stop_time"),
  };
  return true;
}

const Clock *clock_of(Profile *profile, Error *err) {
  static const FactKind clock_fact = {sizeof(Clock), build_clock, NULL};
  return fact_get(profile, &clock_fact, err);
}

static void widen(EventSpan *span, EventSpan other) {
  if (other.first_start_ps == NO_INT) return;
  if (span->first_start_ps == NO_INT) *span = other;
  span->first_start_ps = min_int(span->first_start_ps, other.first_start_ps);
  span->last_end_ps = max_int(span->last_end_ps, other.last_end_ps);
}

typedef struct Survey {
  Pieces pieces;
  EventSpan *spans;
} Survey;

static bool survey_piece(void *context, size_t index, Error *err) {
  const Survey *survey = context;
  EventSpan span = {NO_INT, NO_INT};
  Scan scan = {0};
  scan_piece(&scan, survey->pieces.items[index], NULL, err);
  while (scan_next(&scan)) {
    const Event *event = &scan.event;
    if (event->occurrences != NO_INT) continue;
    widen(&span, (EventSpan){event->start_ps, event->start_ps + max_int(event->duration_ps, 0)});
  }
  survey->spans[index] = span;
  return scan_finish(&scan);
}

bool split_all_lines(Profile *profile, Pieces *pieces, Error *err) {
  if (!planes_load(profile, ALL_PLANES, err)) return false;
  for (size_t i = 0; i < profile->plane_count; i++) {
    const Plane *plane = &profile->planes[i];
    for (size_t j = 0; j < plane->line_count; j++) {
      if (!line_split(&plane->lines[j], pieces, err)) return false;
    }
  }
  return true;
}

static bool build_event_span(Profile *profile, void *fact, Error *err) {
  EventSpan *span = fact;
  *span = (EventSpan){NO_INT, NO_INT};
  Survey survey = {0};
  bool ok = split_all_lines(profile, &survey.pieces, err);
  if (ok) {
    survey.spans = alloc_zeroed(survey.pieces.count, sizeof *survey.spans);
    ok = survey.spans ? parallel_for(survey.pieces.count, survey_piece, &survey, err)
                      : fail_no_memory(err);
  }
  for (size_t i = 0; ok && i < survey.pieces.count; i++) widen(span, survey.spans[i]);
  free(survey.spans);
  array_free(&survey.pieces);
  return ok;
}

const EventSpan *event_span_of(Profile *profile, Error *err) {
  static const FactKind event_span_fact = {sizeof(EventSpan), build_event_span, NULL};
  return fact_get(profile, &event_span_fact, err);
}

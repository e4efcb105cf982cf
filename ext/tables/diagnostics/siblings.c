#include "tables/diagnostics/siblings.h"

#include "base/number.h"
#include "facts/clock.h"
#include "source/names.h"

// Looking at a run means opening a file of it.
enum { MAX_CANDIDATES = 256 };

// Covers the hosts' time zones.
enum { MAX_SECONDS_APART = 26 * 3600 };

// A file that does not open, or does not tell, gets NO_INT.
static bool capture_time(const RunFiles *run, Clock *time, Error *err) {
  *time = (Clock){NO_INT, NO_INT};
  if (run->hosts[0].info.kind != FILE_REGULAR) return true;
  Error problem = {0};
  Profile *profile = profile_open(run->hosts[0].path, false, &problem);
  const Clock *clock = profile ? clock_of(profile, &problem) : NULL;
  if (clock) *time = *clock;
  if (time->start_unix_ns != NO_INT && time->stop_unix_ns == NO_INT) {
    const EventSpan *span = event_span_of(profile, &problem);
    time->stop_unix_ns = time->start_unix_ns + (span ? max_int(span->last_end_ps, 0) / 1000 : 0);
  }
  profile_release(profile);
  if (!problem.code || error_blames_input(&problem)) return true;
  *err = problem;
  return false;
}

static bool are_named_far_apart(const RunFiles *a, const RunFiles *b) {
  int64_t a_seconds = 0;
  int64_t b_seconds = 0;
  return folder_name_time(text_from(a->name), &a_seconds) &&
         folder_name_time(text_from(b->name), &b_seconds) &&
         llabs(a_seconds - b_seconds) > MAX_SECONDS_APART;
}

static bool are_one_capture(const RunFiles *a, Clock a_time, const RunFiles *b, Clock b_time) {
  const bool is_copy = a_time.start_unix_ns == b_time.start_unix_ns &&
                       strcmp(a->hosts[0].name, b->hosts[0].name) == 0;
  return !is_copy && b_time.start_unix_ns != NO_INT &&
         a_time.start_unix_ns <= b_time.stop_unix_ns && b_time.start_unix_ns <= a_time.stop_unix_ns;
}

// Widens a pattern to match one more path: a part that differs keeps only what both start with.
static void widen_pattern(Buffer *pattern, const char *path) {
  Buffer wider = {.failed = pattern->failed};
  Text rest = text_from(path);
  Text own_rest = buffer_text(pattern);
  for (Text own, other; text_split(&own_rest, '/', &own);) {
    if (!text_split(&rest, '/', &other)) other = NO_TEXT;
    size_t shared = 0;
    while (shared < own.size && shared < other.size && own.data[shared] == other.data[shared])
      shared++;
    buffer_add(&wider,
               text_head(own, text_equal(own, other) ? own.size
                                                     : text_valid_prefix(text_head(own, shared))));
    if (!text_equal(own, other)) buffer_add_char(&wider, '*');
    if (own_rest.data) buffer_add_char(&wider, '/');
  }
  buffer_free(pattern);
  *pattern = wider;
}

static void report_siblings(NameList *siblings, const Buffer *pattern, Report *report) {
  Buffer advice = {0};
  buffer_printf(
      &advice,
      "open them as one run with the pattern '%s', in quotes; if that matches other captures "
      "too, move the files into one folder",
      buffer_text(pattern).data);
  report->failed |= advice.failed || pattern->failed;
  report_add(
      report, SEVERITY_WARNING, "missing_hosts", buffer_text(&advice).data,
      "other folders were captured at the same time, and may hold more hosts of this run: %s",
      name_list_text(siblings));
  buffer_free(&advice);
}

bool check_siblings(const RunFiles *run, const Discovery *others, Report *report, Error *err) {
  Clock time;
  if (others->runs.count < 2) return true;
  if (!capture_time(run, &time, err)) return false;
  NameList siblings = {0};
  Buffer pattern = {0};
  buffer_add_string(&pattern, run->path);
  size_t candidates = time.start_unix_ns == NO_INT ? 0 : MAX_CANDIDATES;
  bool ok = true;
  for (size_t i = 0; ok && candidates && i < others->runs.count; i++) {
    const RunFiles *other = &others->runs.items[i];
    if (strcmp(other->path, run->path) == 0 || are_named_far_apart(run, other)) continue;
    candidates--;
    Clock other_time;
    ok = capture_time(other, &other_time, err);
    if (!ok || !are_one_capture(run, time, other, other_time)) continue;
    name_list_add(&siblings, "%s", other->name);
    widen_pattern(&pattern, other->path);
  }
  if (siblings.count) report_siblings(&siblings, &pattern, report);
  buffer_free(&pattern);
  return ok;
}

// The scanner reads random XSpaces exactly as protobuf-c does, and its indexes agree with brute
// force.
#include "base/cpu.h"
#include "base/number.h"
#include "support/unit.h"
#include "support/unit_random_space.h"
#include "support/xplane_lookup.h"
#include "xspace/event_index.h"
#include "xspace/profile.h"
#include "xspace/spans.h"

enum { SEEDS = 300 };

// One line, as each of the two readers sees it.
typedef struct LinePair {
  const Line *line;
  const Xplane__Plane *their_plane;
  const Xplane__Line *theirs;
} LinePair;

static Error err;
#define CHECK_OK(call) ((call) ? (void)0 : unit_fail(__FILE__, __LINE__, "%s", err.message))

static void check_stat(const Stat *stat, const Xplane__Plane *plane, const Xplane__Stat *theirs) {
  static const StatKind kinds[] = {
      [XPLANE__STAT__VALUE__NOT_SET] = STAT_EMPTY,
      [XPLANE__STAT__VALUE_DOUBLE_VALUE] = STAT_REAL,
      [XPLANE__STAT__VALUE_UINT64_VALUE] = STAT_UINT,
      [XPLANE__STAT__VALUE_INT64_VALUE] = STAT_INT,
      [XPLANE__STAT__VALUE_STR_VALUE] = STAT_TEXT,
      [XPLANE__STAT__VALUE_BYTES_VALUE] = STAT_BYTES,
      [XPLANE__STAT__VALUE_REF_VALUE] = STAT_TEXT,
  };
  CHECK_INT(stat->kind, kinds[theirs->value_case]);
  if (stat->kind == STAT_TEXT) {
    CHECK_TEXT(stat->text, xplane_stat_string(plane, theirs));
  } else if (stat->kind == STAT_BYTES) {
    const Text bytes = {(const char *)theirs->bytes_value.data, theirs->bytes_value.len};
    CHECK(text_equal(stat->text, bytes));
  } else if (stat->kind != STAT_EMPTY) {
    CHECK_INT(stat->integer, theirs->int64_value);  // A double too, bit for bit.
  }
}

static void check_stats(const Plane *plane, StatList list, const Xplane__Plane *their_plane,
                        Xplane__Stat *const *theirs, size_t count) {
  uint32_t name = 0;
  Stat stat;
  for (size_t i = 0; i < count; i++) {
    CHECK(stat_next(plane, &list, &name, &stat));
    CHECK_TEXT(plane->stat_names[name], xplane_stat_name(their_plane, theirs[i]->metadata_id));
    check_stat(&stat, their_plane, theirs[i]);
  }
  CHECK(!stat_next(plane, &list, &name, &stat));
}

static void check_picked(const Stat *picked, const char *name, const Xplane__Plane *plane,
                         const Xplane__Event *event) {
  const Xplane__Stat *last = NULL;
  for (size_t i = 0; i < event->n_stats; i++) {
    if (strcmp(xplane_stat_name(plane, event->stats[i]->metadata_id), name) == 0)
      last = event->stats[i];
  }
  if (last)
    check_stat(picked, plane, last);
  else
    CHECK_INT(picked->kind, STAT_ABSENT);
}

static bool is_aggregate(const Xplane__Event *event) {
  return event->data_case == XPLANE__EVENT__DATA_NUM_OCCURRENCES;
}

static int64_t start_of(const Xplane__Line *line, size_t index) {
  const Xplane__Event *event = line->events[index];
  return line->timestamp_ns * 1000 + (is_aggregate(event) ? 0 : event->offset_ps);
}

static int64_t end_of(const Xplane__Line *line, size_t index) {
  return start_of(line, index) + line->events[index]->duration_ps;
}

static void check_event(const Event *event, LinePair pair, uint32_t index) {
  CHECK(index < pair.theirs->n_events);
  const Plane *plane = pair.line->plane;
  const Xplane__Event *theirs = pair.theirs->events[index];
  CHECK_INT(event->index, index);
  CHECK_INT(event->file_type_id, theirs->metadata_id);
  CHECK_INT(event->start_ps, start_of(pair.theirs, index));
  CHECK_INT(event->duration_ps, theirs->duration_ps);
  CHECK_INT(event->occurrences, is_aggregate(theirs) ? theirs->num_occurrences : NO_INT);
  check_stats(plane, event->stats, pair.their_plane, theirs->stats, theirs->n_stats);

  const EventType *type = &plane->types[event->type];
  const Xplane__EventMetadata *their_type =
      xplane_event_type(pair.their_plane, theirs->metadata_id);
  CHECK_TEXT(type->name, their_type->name);
  CHECK_TEXT(type->display_name, their_type->display_name);
  check_stats(plane, type->stats, pair.their_plane, their_type->stats, their_type->n_stats);
}

static void check_plane(const Plane *plane, const Xplane__Plane *theirs) {
  CHECK_TEXT(plane->name, theirs->name);
  CHECK_INT(plane->file_id, theirs->id);
  CHECK_INT(plane->line_count, theirs->n_lines);
  check_stats(plane, plane->stats, theirs, theirs->stats, theirs->n_stats);
}

static void check_strings(const Text *texts, size_t count, char **theirs, size_t their_count) {
  CHECK_INT(count, their_count);
  for (size_t i = 0; i < count; i++) CHECK_TEXT(texts[i], theirs[i]);
}

static void check_space(const Profile *profile, const Xplane__Space *theirs) {
  CHECK_INT(profile->plane_count, theirs->n_planes);
  check_strings(profile->errors.items, profile->errors.count, theirs->errors, theirs->n_errors);
  check_strings(profile->warnings.items, profile->warnings.count, theirs->warnings,
                theirs->n_warnings);
  check_strings(profile->hostnames.items, profile->hostnames.count, theirs->hostnames,
                theirs->n_hostnames);
}

static void on_random_lines(void (*check)(LinePair pair)) {
  size_t lines_of_several_chunks = 0;
  for (unit_seed = 1; unit_seed <= SEEDS; unit_seed++) {
    Arena arena = {0};
    const Text bytes = random_space(unit_seed, &arena);
    Xplane__Space *space = xplane__space__unpack(NULL, bytes.size, (const uint8_t *)bytes.data);
    CHECK(space);
    Profile *profile = profile_from_bytes(bytes, "random", false, &err);
    CHECK_OK(profile && planes_load(profile, ALL_PLANES, &err));
    check_space(profile, space);
    for (size_t i = 0; i < space->n_planes; i++) {
      const Plane *plane = &profile->planes[i];
      check_plane(plane, space->planes[i]);
      for (size_t j = 0; j < plane->line_count; j++) {
        CHECK_INT(plane->lines[j].event_count, space->planes[i]->lines[j]->n_events);
        check((LinePair){&plane->lines[j], space->planes[i], space->planes[i]->lines[j]});
        lines_of_several_chunks += plane->lines[j].chunk_count > 2;
      }
    }
    profile_release(profile);
    xplane__space__free_unpacked(space, NULL);
    arena_free(&arena);
  }
  CHECK(lines_of_several_chunks > 0);
}

static void check_line_header(LinePair pair) {
  CHECK_INT(pair.line->file_id, pair.theirs->id);
  CHECK_INT(pair.line->display_id, pair.theirs->display_id);
  CHECK_TEXT(pair.line->name, pair.theirs->name);
  CHECK_TEXT(pair.line->display_name, pair.theirs->display_name);
  CHECK_INT(pair.line->timestamp_ns, pair.theirs->timestamp_ns);
  CHECK_INT(pair.line->duration_ps, pair.theirs->duration_ps);
}

static void check_whole_scan(LinePair pair) {
  check_line_header(pair);
  StatPicker picker = {0};
  CHECK_OK(
      stat_picker_init(&picker, pair.line->plane, random_stat_names, RANDOM_STAT_NAME_COUNT, &err));
  Scan scan = {0};
  uint32_t index = 0;
  for (scan_line(&scan, pair.line, &picker, &err); scan_next(&scan); index++) {
    check_event(&scan.event, pair, index);
    for (size_t i = 0; i < RANDOM_STAT_NAME_COUNT; i++)
      check_picked(&scan.stats[i], random_stat_names[i], pair.their_plane,
                   pair.theirs->events[index]);
  }
  CHECK_OK(scan_finish(&scan));
  CHECK_INT(index, pair.theirs->n_events);
  stat_picker_free(&picker);
}

TEST(a_scan_gives_every_event_and_stat) { on_random_lines(check_whole_scan); }

static void check_span(const Brief *brief, LinePair pair, uint32_t index) {
  CHECK(index < pair.theirs->n_events);
  const Xplane__Event *theirs = pair.theirs->events[index];
  CHECK_INT(brief->start_ps, start_of(pair.theirs, index));
  CHECK_INT(brief->duration_ps, theirs->duration_ps);
  CHECK_INT(brief->type, id_map_get(&pair.line->plane->type_ids, (uint64_t)theirs->metadata_id));
}

static void check_spans(LinePair pair) {
  Spans *spans = spans_new();
  CHECK(spans);
  Scan scan = {0};
  uint32_t index = 0;
  for (scan_line(&scan, pair.line, NULL, &err); spans_next(spans, &scan);) {
    for (const Brief *span = spans->items; span < spans->items + spans->count; span++, index++) {
      check_span(span, pair, index);
      const Xplane__Event *theirs = pair.theirs->events[index];
      CHECK_INT(span_occurrences(span), is_aggregate(theirs) ? theirs->num_occurrences : NO_INT);
    }
  }
  CHECK_OK(scan_finish(&scan));
  CHECK_INT(index, pair.theirs->n_events);
  spans_free(spans);
}

TEST(spans_give_every_event) { on_random_lines(check_spans); }

static const StatKind brief_kinds[BRIEF_STATS] = {STAT_UINT, STAT_INT, STAT_REAL, STAT_INT};
static size_t stats_in_briefs;

static void check_brief(const Brief *brief, LinePair pair, uint32_t index) {
  check_span(brief, pair, index);
  CHECK(!is_aggregate(pair.theirs->events[index]));
  for (size_t i = 0; i < RANDOM_STAT_NAME_COUNT; i++) {
    Stat stat = {0};
    if (brief->present >> i & 1) {
      CHECK(i < BRIEF_STATS);
      stat = (Stat){.kind = brief_kinds[i], .integer = brief->stats[i]};
      stats_in_briefs++;
    }
    check_picked(&stat, random_stat_names[i], pair.their_plane, pair.theirs->events[index]);
  }
}

static void check_briefs(LinePair pair) {
  StatPicker picker = {0};
  CHECK_OK(
      stat_picker_init(&picker, pair.line->plane, random_stat_names, RANDOM_STAT_NAME_COUNT, &err));
  unsigned kinds[BRIEF_STATS];
  for (size_t i = 0; i < BRIEF_STATS; i++) kinds[i] = STAT_KIND_BIT(brief_kinds[i]);
  Layouts *layouts = layouts_new(kinds);
  CHECK(layouts);
  Scan scan = {0};
  uint32_t index = 0;
  for (scan_line(&scan, pair.line, &picker, &err); scan_next(&scan);) {
    check_event(&scan.event, pair, index++);
    Brief briefs[MAX_BRIEFS];
    for (size_t count; (count = scan_briefs(&scan, layouts, briefs));) {
      for (size_t i = 0; i < count; i++) check_brief(&briefs[i], pair, index++);
    }
  }
  CHECK_OK(scan_finish(&scan));
  CHECK_INT(index, pair.theirs->n_events);
  free(layouts);
  stat_picker_free(&picker);
}

TEST(briefs_give_what_a_scan_would) {
  on_random_lines(check_briefs);
  CHECK_INT(stats_in_briefs > 0, cpu_has_avx2_and_bmi2());
}

static void check_chunks(LinePair pair) {
  const ChunkTimes *times = line_chunk_times(pair.line, &err);
  CHECK_OK(times);
  Scan scan = {0};
  uint32_t index = 0;
  for (uint32_t chunk = 0; chunk < pair.line->chunk_count; chunk++) {
    ChunkTimes expected = {INT64_MAX, INT64_MIN, INT64_MAX, INT64_MIN};
    scan_piece(&scan, (Piece){pair.line, chunk, chunk + 1}, NULL, &err);
    for (; scan_next(&scan); index++) {
      check_event(&scan.event, pair, index);
      expected.first_start_ps = min_int(expected.first_start_ps, start_of(pair.theirs, index));
      expected.last_start_ps = max_int(expected.last_start_ps, start_of(pair.theirs, index));
      expected.first_end_ps = min_int(expected.first_end_ps, end_of(pair.theirs, index));
      expected.last_end_ps = max_int(expected.last_end_ps, end_of(pair.theirs, index));
    }
    CHECK(memcmp(&times[chunk], &expected, sizeof expected) == 0);
  }
  CHECK_OK(scan_finish(&scan));
  CHECK_INT(index, pair.theirs->n_events);
}

TEST(chunks_cover_a_line_and_know_their_times) { on_random_lines(check_chunks); }

static void check_random_access(LinePair pair) {
  uint64_t state = unit_seed;
  Scan scan = {0};
  scan_line(&scan, pair.line, NULL, &err);
  for (uint32_t tries = 0; tries < pair.line->event_count && tries < 200; tries++) {
    const uint32_t index = unit_random(&state) % pair.line->event_count;
    CHECK_OK(scan_event_at(&scan, index));
    check_event(&scan.event, pair, index);

    uint64_t offset = 0;
    uint32_t found = 0;
    CHECK_OK(line_event_offset(pair.line, index, &offset, &err));
    CHECK_INT(offset, scan.event.offset);
    CHECK_OK(line_event_index(pair.line, offset, &found, &err));
    CHECK_INT(found, index);
    CHECK_OK(line_event_index(pair.line, offset + 1, &found, &err));
    CHECK_INT(found, NO_INDEX);
  }
  CHECK_OK(scan_finish(&scan));
}

TEST(events_are_found_by_index_and_by_offset) { on_random_lines(check_random_access); }

static bool contains(const Xplane__Line *line, uint32_t outer, uint32_t inner) {
  if (is_aggregate(line->events[outer]) || is_aggregate(line->events[inner])) return false;
  const int64_t before = start_of(line, inner) - start_of(line, outer);
  const int64_t after = end_of(line, outer) - end_of(line, inner);
  return before >= 0 && after >= 0 && (before > 0 || after > 0 || outer < inner);
}

static uint32_t parent_by_brute_force(const Xplane__Line *line, uint32_t child) {
  uint32_t parent = NO_INDEX;
  for (uint32_t i = 0; i < line->n_events; i++) {
    if (!contains(line, i, child)) continue;
    if (parent == NO_INDEX || start_of(line, i) > start_of(line, parent) ||
        contains(line, parent, i))
      parent = i;
  }
  return parent;
}

// Sweeps over time, each turn taking the earliest stretch of a child that is not counted yet.
static int64_t union_by_brute_force(const Xplane__Line *line, const uint32_t *events,
                                    size_t count) {
  int64_t covered = 0;
  for (int64_t swept = INT64_MIN;;) {
    uint32_t next = NO_INDEX;
    for (size_t i = 0; i < count; i++) {
      if (end_of(line, events[i]) <= swept) continue;
      if (next == NO_INDEX || start_of(line, events[i]) < start_of(line, next)) next = events[i];
    }
    if (next == NO_INDEX) return covered;
    covered += end_of(line, next) - max_int(swept, start_of(line, next));
    swept = end_of(line, next);
  }
}

static void check_nesting(LinePair pair) {
  const Nesting *nesting = line_nesting(pair.line, &err);
  CHECK_OK(nesting);
  const EventLists *lists = line_children(pair.line, &err);
  CHECK_OK(lists);
  int64_t unlisted_children = 0;
  for (uint32_t i = 0; i < pair.line->event_count; i++) {
    const uint32_t parent = nesting->parent_plus_one[i] - 1;
    // Brute force is quadratic, so a long line is sampled.
    if (i % (1 + pair.line->event_count / 200) == 0)
      CHECK_INT(parent, parent_by_brute_force(pair.theirs, i));
    CHECK_INT(nesting->depth[i], parent == NO_INDEX ? 0 : nesting->depth[parent] + 1);

    const uint32_t *children = &lists->events[lists->starts[i]];
    const int64_t count = lists->starts[i + 1] - lists->starts[i];
    for (int64_t j = 0; j < count; j++) CHECK_INT(nesting->parent_plus_one[children[j]], i + 1);
    CHECK_INT(nesting->covered_ps[i], union_by_brute_force(pair.theirs, children, count));
    unlisted_children += (parent != NO_INDEX) - count;
  }
  CHECK_INT(unlisted_children, 0);
}

TEST(nesting_follows_containment) { on_random_lines(check_nesting); }

#include "facts/event_sums.h"

#include "base/inlining.h"
#include "base/parallel.h"
#include "xspace/event_index.h"
#include "xspace/fact.h"
#include "xspace/nester.h"
#include "xspace/spans.h"

typedef struct TypeSum {
  uint32_t type;
  int64_t occurrences;
  int64_t total_ps;
  int64_t self_ps;
  int64_t min_ps;
  int64_t max_ps;
} TypeSum;

typedef struct LineSums {
  const Line *line;
  ARRAY(TypeSum) types;
} LineSums;

typedef ARRAY(LineSums) AllLineSums;

// A thread keeps one from line to line, since a plane may have thousands of lines, and of types.
typedef struct Adder {
  LineSums *sums;
  uint32_t *positions;  // By type: 1 + the place of its sum.
  Spans *spans;
  Scan scan;
} Adder;

// The place of the sum that took the event, or NO_INDEX when out of memory.
ALWAYS_INLINE uint32_t add_event(const Adder *adder, const Brief *event) {
  LineSums *sums = adder->sums;
  uint32_t *position = &adder->positions[event->type];
  if (*position == 0) {
    const TypeSum empty = {.type = event->type, .min_ps = INT64_MAX, .max_ps = NO_INT};
    if (!array_push(&sums->types, empty)) return NO_INDEX;
    *position = (uint32_t)sums->types.count;
  }
  TypeSum *sum = &sums->types.items[*position - 1];
  sum->total_ps += event->duration_ps;
  sum->self_ps += event->duration_ps;
  if (span_occurrences(event) != NO_INT) {
    sum->occurrences += max_int(1, span_occurrences(event));
  } else {
    sum->occurrences++;
    sum->min_ps = min_int(sum->min_ps, event->duration_ps);
    sum->max_ps = max_int(sum->max_ps, event->duration_ps);
  }
  return *position - 1;
}

static void clear_positions(const Adder *adder) {
  const LineSums *sums = adder->sums;
  for (size_t i = 0; i < sums->types.count; i++) adder->positions[sums->types.items[i].type] = 0;
}

// Stops early if the line turns out not to be sorted.
static bool sum_in_order(Adder *adder, bool *in_order, Error *err) {
  Nester nester = {0};
  Spans *spans = adder->spans;
  bool ok = true;
  scan_line(&adder->scan, adder->sums->line, NULL, err);
  while (ok && !nester.out_of_order && spans_next(spans, &adder->scan)) {
    for (const Brief *event = spans->items; ok && event < spans->items + spans->count; event++) {
      const uint32_t index = add_event(adder, event);
      Nested nested = {0};
      ok = index != NO_INDEX &&
           (span_occurrences(event) != NO_INT ||
            nester_add(&nester, event->start_ps, event->duration_ps, index, &nested));
      if (nested.taken_ps) adder->sums->types.items[nested.parent_tag].self_ps -= nested.taken_ps;
    }
  }
  *in_order = !nester.out_of_order;
  nester_free(&nester);
  return !adder->scan.failed && (ok || fail_no_memory(err));
}

static bool sum_with_index(Adder *adder, Error *err) {
  LineSums *sums = adder->sums;
  const Nesting *nesting = line_nesting(sums->line, err);
  if (!nesting) return false;
  clear_positions(adder);
  sums->types.count = 0;
  const int64_t *covered_ps = nesting->covered_ps;
  scan_line(&adder->scan, sums->line, NULL, err);
  while (spans_next(adder->spans, &adder->scan)) {
    for (size_t i = 0; i < adder->spans->count; i++) {
      const uint32_t index = add_event(adder, &adder->spans->items[i]);
      if (index == NO_INDEX) return fail_no_memory(err);
      sums->types.items[index].self_ps -= *covered_ps++;
    }
  }
  return !adder->scan.failed;
}

typedef struct Work {
  AllLineSums all;
  size_t most_types;
  Adder **adders;  // By thread.
} Work;

static void adder_free(Adder *adder) {
  if (!adder) return;
  (void)scan_finish(&adder->scan);
  spans_free(adder->spans);
  free(adder->positions);
  free(adder);
}

static Adder *adder_new(size_t type_count) {
  Adder *adder = calloc(1, sizeof *adder);
  if (!adder) return NULL;
  adder->positions = alloc_zeroed(type_count, sizeof *adder->positions);
  adder->spans = spans_new();
  if (adder->positions && adder->spans) return adder;
  adder_free(adder);
  return NULL;
}

static bool sum_line(void *context, size_t index, Error *err) {
  const Work *work = context;
  Adder **own = &work->adders[parallel_worker()];
  if (!*own) *own = adder_new(work->most_types);
  Adder *adder = *own;
  if (!adder) return fail_no_memory(err);
  adder->sums = &work->all.items[index];
  bool in_order = false;
  const bool ok = sum_in_order(adder, &in_order, err) && (in_order || sum_with_index(adder, err));
  clear_positions(adder);
  return ok;
}

static bool sum_lines(Work *work, Error *err) {
  const size_t width = parallel_width();
  work->adders = alloc_zeroed(width, sizeof(Adder *));
  if (!work->adders) return fail_no_memory(err);
  const bool ok = parallel_for_on(width, work->all.count, sum_line, work, err);
  for (size_t i = 0; i < width; i++) adder_free(work->adders[i]);
  free(work->adders);
  return ok;
}

// Planes, lines and event types may each share a name.
typedef struct Merger {
  EventSums *out;
  Interner names;
  Interner rows;
} Merger;

static bool merge_line(Merger *merger, const LineSums *sums) {
  const Line *line = sums->line;
  uint32_t key[] = {interner_borrow(&merger->names, line->plane->name),
                    interner_borrow(&merger->names, line->name), 0};
  if (key[0] == NO_INDEX || key[1] == NO_INDEX) return false;
  for (size_t i = 0; i < sums->types.count; i++) {
    const TypeSum *sum = &sums->types.items[i];
    const EventType *type = &line->plane->types[sum->type];
    key[2] = interner_borrow(&merger->names, type->name);
    const uint32_t index = key[2] == NO_INDEX ? NO_INDEX : interner_add(&merger->rows, KEY_OF(key));
    if (index == NO_INDEX) return false;
    const EventSum empty = {
        line->plane->name, line->name,
        type->name,        type->display_name.size ? type->display_name : NO_TEXT,
        .min_ps = NO_INT,  .max_ps = NO_INT};
    if (index == merger->out->count && !array_push(merger->out, empty)) return false;

    EventSum *row = &merger->out->items[index];
    row->occurrences += sum->occurrences;
    row->total_ps += sum->total_ps;
    row->self_ps += sum->self_ps;
    if (sum->max_ps == NO_INT) continue;
    row->min_ps = row->min_ps == NO_INT ? sum->min_ps : min_int(row->min_ps, sum->min_ps);
    row->max_ps = max_int(row->max_ps, sum->max_ps);
  }
  return true;
}

static bool list_lines(const Profile *profile, Work *work) {
  for (size_t p = 0; p < profile->plane_count; p++) {
    if (profile->planes[p].type_count > work->most_types)
      work->most_types = profile->planes[p].type_count;
    for (size_t l = 0; l < profile->planes[p].line_count; l++) {
      if (!array_push(&work->all, (LineSums){&profile->planes[p].lines[l]})) return false;
    }
  }
  return true;
}

static bool build(Profile *profile, void *fact, Error *err) {
  Work work = {0};
  Merger merger = {fact};
  bool ok = planes_load(profile, ALL_PLANES, err) &&
            (list_lines(profile, &work) || fail_no_memory(err)) && sum_lines(&work, err);
  for (size_t i = 0; i < work.all.count; i++) {
    ok = ok && (merge_line(&merger, &work.all.items[i]) || fail_no_memory(err));
    array_free(&work.all.items[i].types);
  }
  array_free(&work.all);
  interner_free(&merger.names);
  interner_free(&merger.rows);
  return ok;
}

static void destroy(void *fact) { array_free((EventSums *)fact); }

static const FactKind event_sums_fact = {sizeof(EventSums), build, destroy};

const EventSums *event_sums_of(Profile *profile, Error *err) {
  return fact_get(profile, &event_sums_fact, err);
}

#include "facts/op_metrics/tpu_events.h"

#include "base/pipeline.h"
#include "base/sort.h"
#include "facts/op_metrics/tpu_batch.h"
#include "facts/timeline/order.h"

// An event that may still get children, whose time is then taken off its self time.
typedef struct OpenEvent {
  TpuEvent event;
  TpuExtras extras;  // A copy, since it outlives its batch.
} OpenEvent;

typedef struct Walk {
  const Line *line;
  const TpuVisitor *visitor;
  StatPicker picker;
  ARRAY(OpenEvent) open;
  int64_t last_start_ps;
  int64_t last_duration_ps;
  atomic_bool unsorted;
  TpuEvents all;  // These two only if it is.
  Arena all_extras;
} Walk;

bool is_tpu_op_line(const Line *line) {
  return text_is(line->name, "XLA Ops") || text_is(line->name, "Framework Ops") ||
         text_is(line->name, "Sparse Core Ops");
}

static bool decode_batch(void *context, size_t index, void *slot, Error *err) {
  const Walk *walk = context;
  if (atomic_load(&walk->unsorted)) return true;
  // A copy, since the thread that is nesting keeps writing next to the walk's.
  const StatPicker picker = walk->picker;
  const Piece chunk = {walk->line, (uint32_t)index, (uint32_t)index + 1};
  return tpu_batch_fill(slot, chunk, &picker, walk->visitor->groups, err);
}

static void free_batch(void *slot) { tpu_batch_free(slot); }

static bool includes(const TpuEvent *outer, const TpuEvent *inner) {
  return inner->device_start_ps + inner->time_ps <= outer->device_start_ps + outer->time_ps &&
         outer->device_start_ps <= inner->device_start_ps;
}

static bool open_event(Walk *walk, const TpuEvent *event, Error *err) {
  const OpenEvent open = {*event, event->extras ? *event->extras : (TpuExtras){0}};
  return array_push(&walk->open, open) || fail_no_memory(err);
}

static bool close_event(Walk *walk, Error *err) {
  OpenEvent *open = &walk->open.items[--walk->open.count];
  open->event.self_ps = max_int(open->event.self_ps, 0);
  if (open->event.extras) open->event.extras = &open->extras;
  return walk->visitor->visit(walk->visitor->context, &open->event, 1, err);
}

// Passes over the events that lie in `parent`, which may be NULL, and hold no other. The last one
// before `end` may hold the next batch's first.
static const TpuEvent *pass_leaves(TpuEvent *parent, const TpuEvent *event, const TpuEvent *end) {
  int64_t taken_ps = 0;
  while (event + 1 < end && !includes(event, event + 1) && (!parent || includes(parent, event))) {
    taken_ps += event++->time_ps;
  }
  if (parent) parent->self_ps -= taken_ps;
  return event;
}

static bool nest(Walk *walk, const TpuEvents *events, Error *err) {
  const TpuVisitor *visitor = walk->visitor;
  for (size_t at = 0; at < events->count;) {
    const TpuEvent *event = &events->items[at];
    while (walk->open.count && !includes(&array_last(&walk->open)->event, event)) {
      if (!close_event(walk, err)) return false;
    }
    TpuEvent *parent = walk->open.count ? &array_last(&walk->open)->event : NULL;
    const size_t leaves =
        (size_t)(pass_leaves(parent, event, events->items + events->count) - event);
    if (parent && !leaves) parent->self_ps -= event->time_ps;
    if (!(leaves ? visitor->visit(visitor->context, event, leaves, err)
                 : open_event(walk, event, err))) {
      return false;
    }
    at += leaves ? leaves : 1;
  }
  return true;
}

static bool nest_if_sorted(void *context, void *slot, Error *err) {
  Walk *walk = context;
  const TpuBatch *batch = slot;
  if (atomic_load(&walk->unsorted) || batch->events.count == 0) return true;
  const TpuEvent *first = batch->events.items;
  if (!batch->is_sorted || compare_spans(walk->last_start_ps, walk->last_duration_ps,
                                         first->start_ps, first->duration_ps) > 0) {
    atomic_store(&walk->unsorted, true);
    return true;
  }
  walk->last_start_ps = array_last(&batch->events)->start_ps;
  walk->last_duration_ps = array_last(&batch->events)->duration_ps;
  return nest(walk, &batch->events, err);
}

static bool collect(void *context, void *slot, Error *err) {
  Walk *walk = context;
  const TpuEvents *events = &((TpuBatch *)slot)->events;
  for (size_t i = 0; i < events->count; i++) {
    TpuEvent event = events->items[i];
    if (event.extras) {
      TpuExtras *kept = arena_alloc(&walk->all_extras, sizeof *kept);
      if (!kept) return fail_no_memory(err);
      *kept = *event.extras;
      event.extras = kept;
    }
    if (!array_push(&walk->all, event)) return fail_no_memory(err);
  }
  return true;
}

static int compare_events(const void *left, const void *right) {
  const TpuEvent *a = left;
  const TpuEvent *b = right;
  const int order = compare_spans(a->start_ps, a->duration_ps, b->start_ps, b->duration_ps);
  return order ? order : COMPARE(a->index, b->index);
}

static bool run(Walk *walk, bool (*finish)(void *, void *, Error *), Error *err) {
  const size_t batches = walk->line->chunk_count;
  walk->visitor->start(walk->visitor->context);
  walk->open.count = 0;
  atomic_store(&walk->unsorted, false);
  return pipeline_run(
      &(Pipeline){batches, walk, sizeof(TpuBatch), decode_batch, finish, free_batch}, err);
}

static bool nest_after_sorting(Walk *walk, Error *err) {
  if (!run(walk, collect, err)) return false;
  return array_sort_long(&walk->all, compare_events, err) && nest(walk, &walk->all, err);
}

bool tpu_events_visit(const Line *line, const TpuVisitor *visitor, Error *err) {
  Walk walk = {
      .line = line, .visitor = visitor, .last_start_ps = INT64_MIN, .last_duration_ps = INT64_MAX};
  bool ok = tpu_event_picker_init(&walk.picker, line->plane, err) &&
            run(&walk, nest_if_sorted, err) &&
            (!atomic_load(&walk.unsorted) || nest_after_sorting(&walk, err));
  while (ok && walk.open.count) ok = close_event(&walk, err);
  stat_picker_free(&walk.picker);
  array_free(&walk.open);
  array_free(&walk.all);
  arena_free(&walk.all_extras);
  return ok;
}

#include "facts/op_metrics/tpu_events.h"

#include "base/pipeline.h"
#include "base/sort.h"
#include "facts/timeline/order.h"

enum {
  DEVICE_OFFSET,
  DEVICE_DURATION,
  TIME_SCALE,
  DMA_STALL,
  MIN_DURATION,
  ENERGY,
  OFFLOAD_CORE,
  OFFLOAD_START,
  ASYNC,
  TF_OP,
  GROUP_ID,
  STAT_COUNT,
};

static const char *const stat_names[STAT_COUNT] = {
    [DEVICE_OFFSET] = "device_offset_ps",
    [DEVICE_DURATION] = "device_duration_ps",
    [TIME_SCALE] = "Time Scale Multiplier",
    [DMA_STALL] = "dma_stall_duration_ps",
    [MIN_DURATION] = "min_duration_ps",
    [ENERGY] = "vdd_energy_j",
    [OFFLOAD_CORE] = "offload_core_id",
    [OFFLOAD_START] = "tc_offload_start_id",
    [ASYNC] = "_a",
    [TF_OP] = "tf_op",
    [GROUP_ID] = "group_id",
};

// Small enough for the decoded events to stay in the processor's cache.
enum { CHUNKS_PER_BATCH = 2 };

typedef ARRAY(TpuEvent) TpuEvents;

typedef struct Batch {
  Scan scan;
  TpuEvents events;
} Batch;

typedef struct Walk {
  const Line *line;
  const TpuVisitor *visitor;
  StatPicker picker;
  TpuEvents open;  // The stack. Until an event leaves it, children are taken off its self time.
  int64_t last_start_ps;
  int64_t last_duration_ps;
  atomic_bool unsorted;
  TpuEvents all;  // Only if it is.
} Walk;

bool is_tpu_op_line(const Line *line) {
  return text_is(line->name, "XLA Ops") || text_is(line->name, "Framework Ops") ||
         text_is(line->name, "Sparse Core Ops");
}

static bool has(const Stat *stat) { return stat->kind != STAT_ABSENT; }

static void decode_rare_stats(const Stat *stats, TpuEvent *out) {
  OpTimes *times = &out->times;
  if (has(&stats[MIN_DURATION])) times->min_ps = stat_integer(&stats[MIN_DURATION]);
  if (has(&stats[TIME_SCALE])) {
    times->normalized_ps = saturate_to_int((double)times->time_ps * stat_real(&stats[TIME_SCALE]));
  }
  times->dma_stall_ps = stat_signed(&stats[DMA_STALL]);
  times->energy_j = stat_real(&stats[ENERGY]);
  out->has_offload = has(&stats[OFFLOAD_CORE]) && has(&stats[OFFLOAD_START]);
  out->offload = (Offload){(uint64_t)stat_integer(&stats[OFFLOAD_CORE]),
                           (uint64_t)stat_integer(&stats[OFFLOAD_START])};
  out->is_async = stat_integer(&stats[ASYNC]) != 0;
  if (has(&stats[TF_OP])) out->has_tf_op = (int8_t)(stat_text(&stats[TF_OP]).size > 0);
}

static void decode(const Scan *scan, TpuEvent *out) {
  const uint32_t device_span = 1U << DEVICE_OFFSET | 1U << DEVICE_DURATION;
  const Event *event = &scan->event;
  const Stat *stats = scan->stats;
  const bool has_span = (scan->present & device_span) == device_span;
  const int64_t time_ps = has_span ? stat_integer(&stats[DEVICE_DURATION]) : event->duration_ps;
  out->start_ps = event->start_ps;
  out->duration_ps = event->duration_ps;
  out->device_start_ps = has_span ? stat_integer(&stats[DEVICE_OFFSET]) : event->start_ps;
  out->times = (OpTimes){.occurrences = max_int(event->occurrences, 1),
                         .time_ps = time_ps,
                         .self_ps = time_ps,
                         .min_ps = event->duration_ps,
                         .normalized_ps = time_ps};
  out->type = event->type;
  out->index = event->index;
  out->has_offload = out->is_async = false;
  out->has_tf_op = -1;
  if (scan->present & ~device_span) decode_rare_stats(stats, out);
}

static bool decode_batch(void *context, size_t index, void *slot, Error *err) {
  Walk *walk = context;
  Batch *batch = slot;
  batch->events.count = 0;
  if (atomic_load(&walk->unsorted)) return true;
  const Line *line = walk->line;
  const uint32_t first = (uint32_t)index * CHUNKS_PER_BATCH;
  const uint32_t end = (uint32_t)min_int(first + CHUNKS_PER_BATCH, line->chunk_count);
  const size_t count = line->chunks[end].first_event - line->chunks[first].first_event;
  if (!array_reserve(&batch->events, count)) return fail_no_memory(err);

  const Groups *groups = walk->visitor->groups;
  GroupCursor cursor = groups ? group_cursor(groups, line) : (GroupCursor){0};
  // A copy, since the thread that is nesting keeps writing next to the walk's.
  const StatPicker picker = walk->picker;
  Scan *scan = &batch->scan;
  scan_piece(scan, (Piece){line, first, end}, &picker, err);
  while (batch->events.count < count && scan_next(scan)) {
    TpuEvent *event = &batch->events.items[batch->events.count];
    event->group = groups ? event_group(&cursor, &scan->event, &scan->stats[GROUP_ID]) : NO_GROUP;
    if (groups && event->group == NO_GROUP) continue;
    decode(scan, event);
    batch->events.count++;
  }
  return !scan->failed;
}

static void free_batch(void *slot) {
  Batch *batch = slot;
  (void)scan_finish(&batch->scan);
  array_free(&batch->events);
}

static bool includes(const TpuEvent *outer, const TpuEvent *inner) {
  return outer->device_start_ps <= inner->device_start_ps &&
         inner->device_start_ps + inner->times.time_ps <=
             outer->device_start_ps + outer->times.time_ps;
}

static bool close_event(Walk *walk, Error *err) {
  TpuEvent *event = &walk->open.items[--walk->open.count];
  event->times.self_ps = max_int(event->times.self_ps, 0);
  return walk->visitor->visit(walk->visitor->context, event, err);
}

static bool nest(Walk *walk, const TpuEvents *events, Error *err) {
  for (size_t i = 0; i < events->count; i++) {
    const TpuEvent *event = &events->items[i];
    while (walk->open.count && !includes(array_last(&walk->open), event)) {
      if (!close_event(walk, err)) return false;
    }
    if (walk->open.count) array_last(&walk->open)->times.self_ps -= event->times.time_ps;
    // Most events hold no other, and need not be copied to the stack.
    const bool is_leaf = i + 1 < events->count && !includes(event, event + 1);
    if (is_leaf && !walk->visitor->visit(walk->visitor->context, event, err)) return false;
    if (!is_leaf && !array_push(&walk->open, *event)) return fail_no_memory(err);
  }
  return true;
}

static bool nest_if_sorted(void *context, void *slot, Error *err) {
  Walk *walk = context;
  const TpuEvents *events = &((Batch *)slot)->events;
  bool sorted = !atomic_load(&walk->unsorted);
  for (size_t i = 0; i < events->count; i++) {
    const TpuEvent *event = &events->items[i];
    sorted &= compare_spans(walk->last_start_ps, walk->last_duration_ps, event->start_ps,
                            event->duration_ps) <= 0;
    walk->last_start_ps = event->start_ps;
    walk->last_duration_ps = event->duration_ps;
  }
  if (!sorted) atomic_store(&walk->unsorted, true);
  return !sorted || nest(walk, events, err);
}

static bool collect(void *context, void *slot, Error *err) {
  TpuEvents *all = &((Walk *)context)->all;
  const TpuEvents *events = &((Batch *)slot)->events;
  for (size_t i = 0; i < events->count; i++) {
    if (!array_push(all, events->items[i])) return fail_no_memory(err);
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
  const size_t batches = (walk->line->chunk_count + CHUNKS_PER_BATCH - 1) / CHUNKS_PER_BATCH;
  walk->visitor->start(walk->visitor->context);
  walk->open.count = 0;
  atomic_store(&walk->unsorted, false);
  return pipeline_run(&(Pipeline){batches, walk, sizeof(Batch), decode_batch, finish, free_batch},
                      err);
}

static bool nest_after_sorting(Walk *walk, Error *err) {
  if (!run(walk, collect, err)) return false;
  return array_sort_long(&walk->all, compare_events, err) && nest(walk, &walk->all, err);
}

bool tpu_events_visit(const Line *line, const TpuVisitor *visitor, Error *err) {
  Walk walk = {
      .line = line, .visitor = visitor, .last_start_ps = INT64_MIN, .last_duration_ps = INT64_MAX};
  bool ok = stat_picker_init(&walk.picker, line->plane, stat_names, STAT_COUNT, err) &&
            run(&walk, nest_if_sorted, err) &&
            (!atomic_load(&walk.unsorted) || nest_after_sorting(&walk, err));
  while (ok && walk.open.count) ok = close_event(&walk, err);
  stat_picker_free(&walk.picker);
  array_free(&walk.open);
  array_free(&walk.all);
  return ok;
}

#include "facts/op_metrics/tpu_batch.h"

#include "facts/timeline/order.h"

enum {
  DEVICE_OFFSET,
  DEVICE_DURATION,
  TIME_SCALE,
  GROUP_ID,
  // These make extras, and keep an event from being a Brief.
  DMA_STALL,
  MIN_DURATION,
  ENERGY,
  OFFLOAD_CORE,
  OFFLOAD_START,
  ASYNC,
  TF_OP,
  STAT_COUNT,
};

static const char *const stat_names[STAT_COUNT] = {
    [DEVICE_OFFSET] = "device_offset_ps",
    [DEVICE_DURATION] = "device_duration_ps",
    [TIME_SCALE] = "Time Scale Multiplier",
    [GROUP_ID] = "group_id",
    [DMA_STALL] = "dma_stall_duration_ps",
    [MIN_DURATION] = "min_duration_ps",
    [ENERGY] = "vdd_energy_j",
    [OFFLOAD_CORE] = "offload_core_id",
    [OFFLOAD_START] = "tc_offload_start_id",
    [ASYNC] = "_a",
    [TF_OP] = "tf_op",
};

bool tpu_event_picker_init(StatPicker *picker, const Plane *plane, Error *err) {
  return stat_picker_init(picker, plane, stat_names, STAT_COUNT, err);
}

static const unsigned brief_kinds[BRIEF_STATS] = {
    [DEVICE_OFFSET] = STAT_KIND_BIT(STAT_UINT) | STAT_KIND_BIT(STAT_INT),
    [DEVICE_DURATION] = STAT_KIND_BIT(STAT_UINT) | STAT_KIND_BIT(STAT_INT),
    [TIME_SCALE] = STAT_KIND_BIT(STAT_REAL),
    [GROUP_ID] = STAT_KIND_BIT(STAT_INT),
};

static inline void set_times(TpuEvent *out, const Brief *brief) {
  const uint32_t device_span = 1U << DEVICE_OFFSET | 1U << DEVICE_DURATION;
  const bool has_span = (brief->present & device_span) == device_span;
  const int64_t time_ps = has_span ? brief->stats[DEVICE_DURATION] : brief->duration_ps;
  out->start_ps = brief->start_ps;
  out->duration_ps = brief->duration_ps;
  out->device_start_ps = has_span ? brief->stats[DEVICE_OFFSET] : brief->start_ps;
  out->time_ps = out->self_ps = out->normalized_ps = time_ps;
  if (!(brief->present & 1U << TIME_SCALE)) return;
  const Stat scale = {.kind = STAT_REAL, .integer = brief->stats[TIME_SCALE]};
  out->normalized_ps = saturate_to_int((double)time_ps * stat_real(&scale));
}

static int64_t group_of(const Brief *brief, uint32_t index, GroupCursor *cursor) {
  const Event event = {
      .index = index, .start_ps = brief->start_ps, .duration_ps = brief->duration_ps};
  const Stat group_id = {.kind = brief->present & 1U << GROUP_ID ? STAT_INT : STAT_ABSENT,
                         .integer = brief->stats[GROUP_ID]};
  return event_group(cursor, &event, &group_id);
}

// They are the last events that the batch's scan moved over. `cursor` may be NULL.
static void add_briefs(TpuBatch *batch, const Brief *briefs, size_t count, GroupCursor *cursor,
                       const TpuExtras *extras) {
  TpuEvent *restrict out = batch->events.items + batch->events.count;
  uint32_t index = batch->scan.next_index - (uint32_t)count;
  for (const Brief *brief = briefs; brief < briefs + count; brief++, index++) {
    const int64_t group = cursor ? group_of(brief, index, cursor) : NO_GROUP;
    if (cursor && group == NO_GROUP) continue;
    set_times(out, brief);
    out->group = group;
    out->type = brief->type;
    out->index = index;
    out->extras = extras;
    out++;
  }
  batch->events.count = (size_t)(out - batch->events.items);
}

static bool has(const Stat *stat) { return stat->kind != STAT_ABSENT; }

static TpuExtras extras_of(const Event *event, const Stat *stats) {
  return (TpuExtras){
      .occurrences = max_int(event->occurrences, 1),
      .min_ps = has(&stats[MIN_DURATION]) ? stat_integer(&stats[MIN_DURATION]) : event->duration_ps,
      .dma_stall_ps = stat_signed(&stats[DMA_STALL]),
      .energy_j = stat_real(&stats[ENERGY]),
      .offload = {(uint64_t)stat_integer(&stats[OFFLOAD_CORE]),
                  (uint64_t)stat_integer(&stats[OFFLOAD_START])},
      .has_offload = has(&stats[OFFLOAD_CORE]) && has(&stats[OFFLOAD_START]),
      .is_async = stat_integer(&stats[ASYNC]) != 0,
      .has_tf_op = (int8_t)(has(&stats[TF_OP]) ? stat_text(&stats[TF_OP]).size > 0 : -1)};
}

static void add_scanned_event(TpuBatch *batch, GroupCursor *cursor) {
  const Scan *scan = &batch->scan;
  const Event *event = &scan->event;
  Brief brief = {event->start_ps, event->duration_ps, .type = event->type,
                 .present = scan->present};
  for (size_t i = 0; i < BRIEF_STATS; i++) {
    const Stat *stat = &scan->stats[i];
    brief.stats[i] = brief_kinds[i] & STAT_KIND_BIT(stat->kind) ? stat->integer : 0;
  }
  TpuExtras *extras = NULL;
  if (scan->present >> BRIEF_STATS || event->occurrences != NO_INT) {
    extras = &batch->extras.items[batch->extras.count++];
    *extras = extras_of(event, scan->stats);
  }
  add_briefs(batch, &brief, 1, cursor, extras);
}

static void add_events(TpuBatch *batch, GroupCursor *cursor) {
  Brief briefs[MAX_BRIEFS];
  while (scan_next(&batch->scan)) {
    add_scanned_event(batch, cursor);
    for (size_t count; (count = scan_briefs(&batch->scan, batch->layouts, briefs));) {
      add_briefs(batch, briefs, count, cursor, NULL);
    }
  }
}

static bool are_sorted(const TpuEvent *events, size_t count) {
  for (const TpuEvent *event = events + 1; event < events + count; event++) {
    const TpuEvent *last = event - 1;
    if (compare_spans(last->start_ps, last->duration_ps, event->start_ps, event->duration_ps) > 0)
      return false;
  }
  return true;
}

bool tpu_batch_fill(TpuBatch *batch, Piece piece, const StatPicker *picker, const Groups *groups,
                    Error *err) {
  const Chunk *chunks = piece.line->chunks;
  const size_t count = chunks[piece.end_chunk].first_event - chunks[piece.first_chunk].first_event;
  batch->events.count = batch->extras.count = 0;
  if (!batch->layouts) batch->layouts = layouts_new(brief_kinds);
  if (!batch->layouts || !array_reserve(&batch->events, count) ||
      !array_reserve(&batch->extras, count)) {
    return fail_no_memory(err);
  }
  GroupCursor cursor = groups ? group_cursor(groups, piece.line) : (GroupCursor){0};
  scan_piece(&batch->scan, piece, picker, err);
  add_events(batch, groups ? &cursor : NULL);
  batch->is_sorted = are_sorted(batch->events.items, batch->events.count);
  return !batch->scan.failed;
}

void tpu_batch_free(TpuBatch *batch) {
  (void)scan_finish(&batch->scan);
  array_free(&batch->events);
  array_free(&batch->extras);
  free(batch->layouts);
}

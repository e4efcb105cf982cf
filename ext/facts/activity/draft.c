#include "facts/activity/draft.h"

#include "base/sort.h"
#include "facts/timeline/order.h"
#include "xspace/nester.h"

uint32_t op_set_add(OpSet *set, const Op *op) {
  const uint64_t head[] = {op->origin, op->on_sparse_core, op->program.known, op->program.value,
                           op->module.size};
  buffer_clear(&set->key);
  buffer_add(&set->key, KEY_OF(head));
  buffer_add(&set->key, op->module);
  buffer_add(&set->key, op->name);
  if (set->key.failed) return NO_INDEX;
  const uint32_t index = interner_add(&set->keys, buffer_text(&set->key));
  if (index != set->list.count) return index;

  Op copy = *op;
  copy.name_stack = text_head(op->name_stack, MAX_NAME_STACK);
  copy.totals = (OpTotals){.min_event_ps = INT64_MAX};
  const bool added = arena_keep(&set->texts, &copy.module) && arena_keep(&set->texts, &copy.name) &&
                     arena_keep(&set->texts, &copy.category) &&
                     arena_keep(&set->texts, &copy.name_stack) && array_push(&set->list, copy);
  return added ? index : NO_INDEX;
}

void op_set_free(OpSet *set) {
  array_free(&set->list);
  interner_free(&set->keys);
  buffer_free(&set->key);
  arena_free(&set->texts);
}

uint32_t *op_cache_slot(OpCache *cache, uint32_t type, const Stat *stats, size_t count) {
  buffer_clear(&cache->key);
  buffer_add(&cache->key, KEY_OF(type));
  for (const Stat *stat = stats; stat < stats + count; stat++) {
    const Text in_place = stat->reference ? NO_TEXT : stat_text(stat);
    const uint64_t head[] = {(uint64_t)stat->reference << 8 | stat->kind,
                             (uint64_t)stat_integer(stat) + in_place.size};
    buffer_add(&cache->key, KEY_OF(head));
    if (in_place.size) buffer_add(&cache->key, in_place);
  }
  if (cache->key.failed) return NULL;
  const uint32_t index = interner_add(&cache->keys, buffer_text(&cache->key));
  if (index == NO_INDEX) return NULL;
  if (index == cache->ops.count && !array_push(&cache->ops, NO_INDEX)) return NULL;
  return &cache->ops.items[index];
}

void op_cache_free(OpCache *cache) {
  interner_free(&cache->keys);
  array_free(&cache->ops);
  buffer_free(&cache->key);
}

Op op_from_hlo_stats(Text name, const Stat *module, const Stat *program_id) {
  return (Op){
      .origin = OP_FROM_HLO,
      .program = {(uint64_t)stat_integer(program_id), stat_is_integer(program_id)},
      .module = stat_text(module).size ? stat_text(module) : NO_TEXT,
      .name = text_after_last(name, "::"),
  };
}

void draft_count(Draft *draft, const DeviceEvent *event) {
  OpTotals *totals = &draft->ops.list.items[event->op].totals;
  totals->executions += event->starts_execution;
  totals->events++;
  totals->total_ps += event->duration_ps;
  totals->self_ps += event->self_ps;
  totals->min_event_ps = min_int(totals->min_event_ps, event->duration_ps);
  if (event->in_command_buffer) totals->command_buffer_ps += event->duration_ps;

  enum { ROUNDING_PS = 10000 };
  ActiveDevice *device = &draft->device;
  const int64_t skew_ps = event->start_ps - event->host_start_ps;
  device->clocks_differ |= skew_ps > ROUNDING_PS || skew_ps < -ROUNDING_PS;
  const int64_t end_ps = event->start_ps + event->duration_ps;
  const bool first = device->event_count++ == 0;
  if (first || event->start_ps < device->first_start_ps) device->first_start_ps = event->start_ps;
  if (first || end_ps > device->last_end_ps) device->last_end_ps = end_ps;
}

void draft_count_kept_events(Draft *draft) {
  const DeviceEvents *events = &draft->device.events;
  for (size_t i = 0; i < events->count; i++) draft_count(draft, &events->items[i]);
}

static int compare_events(const void *left, const void *right) {
  const DeviceEvent *a = left;
  const DeviceEvent *b = right;
  const int by_time = compare_spans(a->start_ps, a->duration_ps, b->start_ps, b->duration_ps);
  if (by_time) return by_time;
  return a->line != b->line ? COMPARE(a->line, b->line) : COMPARE(a->index, b->index);
}

bool device_events_sort(DeviceEvents *events, Error *err) {
  size_t sorted = 1;
  while (sorted < events->count &&
         compare_events(&events->items[sorted - 1], &events->items[sorted]) < 0) {
    sorted++;
  }
  return sorted >= events->count || array_sort_long(events, compare_events, err);
}

bool device_events_nest(DeviceEvents *events, Error *err) {
  if (!device_events_sort(events, err)) return false;
  Nester nester = {0};
  bool ok = true;
  for (size_t i = 0; ok && i < events->count; i++) {
    Nested nested;
    ok = nester_add(&nester, events->items[i].start_ps, events->items[i].duration_ps, i, &nested);
    if (!nested.taken_ps) continue;
    DeviceEvent *parent = &events->items[nested.parent_tag];
    parent->self_ps -= nested.taken_ps;
    parent->has_children = true;
  }
  nester_free(&nester);
  return ok || fail_no_memory(err);
}

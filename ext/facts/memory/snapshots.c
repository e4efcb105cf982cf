#include "facts/memory/snapshots.h"

#include "base/interrupt.h"
#include "base/sort.h"
#include "facts/timeline/groups.h"
#include "xspace/fact.h"

enum { MOST_SAMPLES = 1000 };

// The snapshots of one allocator.
typedef struct Series {
  Snapshot *items;
  size_t count;
} Series;

static int by_file_order(const void *left, const void *right) {
  return COMPARE(((const Snapshot *)left)->event->offset, ((const Snapshot *)right)->event->offset);
}

static int by_usage(const Snapshot *a, const Snapshot *b) {
  return COMPARE(used_bytes(&a->event->usage), used_bytes(&b->event->usage));
}

static int by_offset_ps(const void *left, const void *right) {
  const Snapshot *a = left;
  const Snapshot *b = right;
  return a->offset_ps != b->offset_ps ? COMPARE(a->offset_ps, b->offset_ps) : by_file_order(a, b);
}

// An event outside every group gets the number after the last group's, which may not exist.
static void number_series(Series series) {
  int64_t last_group = -1;
  for (size_t i = 0; i < series.count; i++) {
    Snapshot *snapshot = &series.items[i];
    snapshot->position = (uint32_t)i;
    if (snapshot->step == NO_GROUP || snapshot->step == -1) {
      snapshot->step = last_group + 1;
    } else {
      last_group = snapshot->step;
    }
  }
}

// Cuts the series into boxes, the narrower ones first, and takes the first of the fullest from
// each.
static void sample(Series series) {
  for (size_t first = 0, boxes = MOST_SAMPLES; first < series.count; boxes--) {
    const size_t end = first + (size_t)max_int(1, (int64_t)((series.count - first) / boxes));
    Snapshot *fullest = &series.items[first];
    for (; first < end; first++) {
      if (by_usage(&series.items[first], fullest) > 0) fullest = &series.items[first];
    }
    fullest->sampled = true;
  }
}

// A release takes its owner from the first allocation at its address since the last release.
static bool find_owners(Series series) {
  Addresses owners = {0};
  bool ok = true;
  for (size_t i = 0; ok && i < series.count; i++) {
    Snapshot *snapshot = &series.items[i];
    const int64_t address = snapshot->event->address;
    const uint32_t owner = addresses_get(&owners, address);
    if (snapshot->event->is_allocation) {
      if (owner == NO_INDEX) ok = addresses_set(&owners, address, snapshot->seq);
    } else if (owner != NO_INDEX) {
      snapshot->owner_seq = owner;
      ok = addresses_set(&owners, address, NO_INDEX);
    }
  }
  int_map_free(&owners);
  return ok;
}

// Of equal peaks, the figures come from the last in the file and the step from the last in time.
static SnapshotPeak find_peak(Series series) {
  int64_t step = 0;
  const Snapshot *highest = series.items;
  const Snapshot *last = series.items;
  for (const Snapshot *next = series.items; next < series.items + series.count; next++) {
    const int order = by_usage(next, highest);
    if (order >= 0) step = next->step;
    if (order > 0 || (order == 0 && by_file_order(next, highest) > 0)) highest = next;
    if (by_file_order(next, last) > 0) last = next;
  }
  return (SnapshotPeak){.seq = highest->seq,
                        .offset_ps = highest->offset_ps,
                        .step = step,
                        .unlisted_bytes = highest->event->usage.heap_bytes,
                        .lifetime_peak_bytes = last->event->usage.lifetime_peak_bytes};
}

static bool find_active(Series series, SnapshotPeak *peak) {
  Addresses live = {0};
  bool ok = true;
  for (size_t i = 0; ok && i < series.count && series.items[i].offset_ps <= peak->offset_ps; i++) {
    Snapshot *snapshot = &series.items[i];
    if (snapshot->step != peak->step) continue;
    const MemoryEvent *event = snapshot->event;
    const uint32_t earlier = addresses_get(&live, event->address);
    if (earlier != NO_INDEX) series.items[earlier].active_at_peak = false;
    snapshot->active_at_peak = event->is_allocation;
    if (event->is_allocation) {
      peak->unlisted_bytes -= event->allocation_bytes;
    } else if (earlier != NO_INDEX) {
      peak->unlisted_bytes += event->allocation_bytes;
    }
    ok = addresses_set(&live, event->address, event->is_allocation ? (uint32_t)i : NO_INDEX);
  }
  int_map_free(&live);
  return ok;
}

static bool replay(Snapshots *snapshots, Series series, Error *err) {
  if (!array_sort_long(&series, by_offset_ps, err)) return false;
  number_series(series);
  sample(series);
  SnapshotPeak peak = find_peak(series);
  if (!interrupt_check(err)) return false;
  return (find_owners(series) && find_active(series, &peak) &&
          array_push(&snapshots->peaks, peak)) ||
         fail_no_memory(err);
}

static Snapshot snapshot_of(const LoggedEvent *logged, const Groups *groups) {
  const MemoryEvent *event = &logged->event;
  const Event place = {.offset = event->offset, .index = event->index, .start_ps = event->start_ps};
  const Stat stored = {.kind = event->stored_group == NO_GROUP ? STAT_ABSENT : STAT_INT,
                       .integer = event->stored_group};
  GroupCursor cursor = group_cursor(groups, event->line);
  return (Snapshot){.seq = logged->seq,
                    .owner_seq = logged->seq,
                    .offset_ps = event->start_ps - event->line->origin_ps,
                    .step = event_group(&cursor, &place, &stored),
                    .event = event};
}

static bool build(Profile *profile, void *fact, Error *err) {
  Snapshots *snapshots = fact;
  const MemoryLog *log = memory_log_of(profile, err);
  if (!log) return false;
  if (!log->events.count) return true;
  const Groups *groups = groups_of(profile, err);
  if (!groups) return false;

  if (!array_reserve(&snapshots->list, log->events.count)) return fail_no_memory(err);
  for (size_t i = 0; i < log->events.count; i++) {
    snapshots->list.items[snapshots->list.count++] = snapshot_of(&log->events.items[i], groups);
    if (i % 4096 == 0 && !interrupt_check(err)) return false;
  }
  for (size_t first = 0, end = 0; first < log->events.count; first = end) {
    end = memory_log_allocator_end(log, first);
    const Series series = {snapshots->list.items + first, end - first};
    if (!replay(snapshots, series, err)) return false;
  }
  return true;
}

static void destroy(void *fact) {
  Snapshots *snapshots = fact;
  array_free(&snapshots->list);
  array_free(&snapshots->peaks);
}

const Snapshots *snapshots_of(Profile *profile, Error *err) {
  static const FactKind kind = {sizeof(Snapshots), build, destroy};
  return fact_get(profile, &kind, err);
}

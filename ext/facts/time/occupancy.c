#include "facts/time/occupancy.h"

#include "base/number.h"

enum { SEGMENTS_PER_CHECKPOINT = 32 };

static void split_add(TimeSplit *split, WorkKind kind, int64_t duration_ps) {
  if (kind == WORK_NONE) {
    split->idle_ps += duration_ps;
  } else if (kind == WORK_COMMUNICATION) {
    split->exposed_comm_ps += duration_ps;
  } else if (kind == WORK_MEMCPY) {
    split->exposed_memcpy_ps += duration_ps;
  } else {
    split->compute_ps += duration_ps;
  }
}

static bool begin_segment(Occupancy *occupancy, WorkKind kind) {
  const size_t count = occupancy->segment_kinds.count;
  if (count > 0 && occupancy->segment_kinds.items[count - 1] == kind) return true;
  return (count % SEGMENTS_PER_CHECKPOINT != 0 ||
          array_push(&occupancy->checkpoints, occupancy->total)) &&
         array_push(&occupancy->segment_starts, occupancy->settled_ps) &&
         array_push(&occupancy->segment_kinds, (uint8_t)kind);
}

// No more work can start before `time_ps`, so what happened until then is final.
static bool settle(Occupancy *occupancy, int64_t time_ps) {
  while (occupancy->settled_ps < time_ps) {
    WorkKind kind = WORK_COMPUTE;
    while (kind < WORK_NONE && occupancy->until_ps[kind] <= occupancy->settled_ps) kind++;
    const int64_t end_ps = kind < WORK_NONE ? min_int(occupancy->until_ps[kind], time_ps) : time_ps;
    if (!begin_segment(occupancy, kind)) return false;
    split_add(&occupancy->total, kind, end_ps - occupancy->settled_ps);
    occupancy->settled_ps = end_ps;
  }
  return true;
}

bool occupancy_add(Occupancy *occupancy, WorkKind kind, int64_t start_ps, int64_t end_ps) {
  if (!occupancy->started) {
    occupancy->started = true;
    occupancy->start_ps = occupancy->end_ps = occupancy->settled_ps = start_ps;
    for (size_t i = 0; i < WORK_NONE; i++) occupancy->until_ps[i] = start_ps;
  }
  if (!settle(occupancy, start_ps)) return false;
  const int64_t from_ps = max_int(occupancy->settled_ps, occupancy->until_ps[kind]);
  if (end_ps > from_ps) {
    occupancy->covered_ps[kind] += end_ps - from_ps;
    occupancy->until_ps[kind] = end_ps;
  }
  occupancy->end_ps = max_int(occupancy->end_ps, max_int(start_ps, end_ps));
  return true;
}

bool occupancy_close(Occupancy *occupancy) { return settle(occupancy, occupancy->end_ps); }

static TimeSplit split_before(const Occupancy *occupancy, int64_t time_ps) {
  const int64_t *starts = occupancy->segment_starts.items;
  const size_t count = occupancy->segment_starts.count;
  if (count == 0 || time_ps <= starts[0]) return (TimeSplit){0};

  size_t low = 0;
  for (size_t high = occupancy->checkpoints.count; high - low > 1;) {
    const size_t middle = low + (high - low) / 2;
    if (starts[middle * SEGMENTS_PER_CHECKPOINT] <= time_ps) {
      low = middle;
    } else {
      high = middle;
    }
  }
  TimeSplit split = occupancy->checkpoints.items[low];
  for (size_t i = low * SEGMENTS_PER_CHECKPOINT; i < count && starts[i] < time_ps; i++) {
    const int64_t end_ps = i + 1 < count ? starts[i + 1] : occupancy->end_ps;
    split_add(&split, occupancy->segment_kinds.items[i], min_int(end_ps, time_ps) - starts[i]);
  }
  return split;
}

TimeSplit occupancy_between(const Occupancy *occupancy, int64_t start_ps, int64_t end_ps) {
  const TimeSplit before = split_before(occupancy, start_ps);
  TimeSplit split = split_before(occupancy, end_ps);
  split.compute_ps -= before.compute_ps;
  split.exposed_comm_ps -= before.exposed_comm_ps;
  split.exposed_memcpy_ps -= before.exposed_memcpy_ps;
  split.idle_ps =
      end_ps - start_ps - split.compute_ps - split.exposed_comm_ps - split.exposed_memcpy_ps;
  return split;
}

void occupancy_free(Occupancy *occupancy) {
  array_free(&occupancy->segment_starts);
  array_free(&occupancy->segment_kinds);
  array_free(&occupancy->checkpoints);
}

#include "facts/time/idle.h"

#include "base/interrupt.h"
#include "facts/time/device_time.h"
#include "facts/time/host_waits.h"
#include "facts/timeline/launches.h"
#include "xspace/fact.h"

// A gap this short before a late launch is the cost of launching, whatever the host calls it.
enum { LAUNCH_OVERHEAD_PS = 50 * 1000 * 1000 };

// A gap that the host may be to blame for.
typedef struct Suspect {
  int64_t start_ps;
  int64_t end_ps;
  const Gap *gap;
  const Launch *launch;  // Of the GPU event that ends the gap.
  // The innermost host event that spans half of the gap.
  Verdict witness;
  int64_t witness_ps;
  Text dispatch;  // The first call to dispatch work that began in the gap.
  int64_t dispatch_ps;
} Suspect;

// Those of one device, in time order.
typedef struct Suspects {
  ARRAY(Suspect) list;
  size_t ended;  // By the start of the latest event. The next one most often starts nearby.
} Suspects;

typedef struct Inquiry {
  const Launches *launches;
  Suspects *by_device;
  size_t device_count;
  int64_t shortest_ps;  // Of the suspects that want a witness.
  bool any_suspect;
  HostWaits waits;
} Inquiry;

static bool wants_witness(const Suspect *suspect) {
  return !suspect->launch || suspect->end_ps - suspect->start_ps >= LAUNCH_OVERHEAD_PS;
}

static bool list_suspect(Inquiry *inquiry, const Gap *gap, Suspects *suspects) {
  // Gaps could overlap on the host's axis, where a TPU's clock jumps.
  const int64_t free_ps =
      suspects->list.count > 0 ? array_last(&suspects->list)->end_ps : INT64_MIN;
  const Suspect suspect = {.start_ps = max_int(gap->start_ps, free_ps),
                           .end_ps = gap->start_ps + gap->duration_ps,
                           .gap = gap,
                           .launch = gap->correlation_id == NO_INT
                                         ? NULL
                                         : launch_of(inquiry->launches, gap->correlation_id),
                           .witness = {CAUSE_UNKNOWN, NO_TEXT},
                           .witness_ps = INT64_MAX,
                           .dispatch_ps = INT64_MAX};
  const Launch *launch = suspect.launch;
  const bool was_queued = launch && launch->start_ps + launch->duration_ps <= gap->start_ps;
  if (gap->within_program || was_queued || suspect.end_ps <= suspect.start_ps) return true;
  if (wants_witness(&suspect)) {
    inquiry->shortest_ps = min_int(inquiry->shortest_ps, gap->duration_ps);
  }
  inquiry->any_suspect = true;
  return array_push(&suspects->list, suspect);
}

// How many suspects end by that time. The search widens from a guess, since a bisection of the
// whole list would miss the cache at most of its steps.
static size_t count_ended(const Suspects *suspects, int64_t time_ps, size_t guess) {
  const Suspect *items = suspects->list.items;
  const size_t count = suspects->list.count;
  size_t low = guess;
  size_t high = guess;
  for (size_t stride = 1; low > 0 && items[low - 1].end_ps > time_ps; stride *= 2) {
    high = low - 1;
    low = low > stride ? low - stride : 0;
  }
  for (size_t stride = 1; high < count && items[high].end_ps <= time_ps; stride *= 2) {
    low = high + 1;
    high = count - high > stride ? high + stride : count;
  }
  while (low < high) {
    const size_t middle = low + (high - low) / 2;
    if (items[middle].end_ps <= time_ps) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low;
}

static void testify(Suspect *suspect, const Event *event, Verdict verdict) {
  const int64_t end_ps = event->start_ps + event->duration_ps;
  if (verdict.cause == CAUSE_LAUNCH && event->start_ps >= suspect->start_ps &&
      event->start_ps < min_int(suspect->end_ps, suspect->dispatch_ps)) {
    suspect->dispatch = verdict.evidence;
    suspect->dispatch_ps = event->start_ps;
  }
  const int64_t overlap_ps =
      min_int(end_ps, suspect->end_ps) - max_int(event->start_ps, suspect->start_ps);
  if (overlap_ps > (suspect->end_ps - suspect->start_ps) / 2 &&
      event->duration_ps < suspect->witness_ps && wants_witness(suspect) &&
      ends_in_time(end_ps, suspect->start_ps, suspect->end_ps)) {
    suspect->witness = verdict;
    suspect->witness_ps = event->duration_ps;
  }
}

// An event speaks only for the gaps at its two ends: one that spans many explains none of them.
static void hear(Suspects *suspects, const Event *event, Verdict verdict) {
  const size_t first = count_ended(suspects, event->start_ps, suspects->ended);
  suspects->ended = first;
  if (first == suspects->list.count) return;
  testify(&suspects->list.items[first], event, verdict);
  const int64_t end_ps = event->start_ps + event->duration_ps;
  if (end_ps < suspects->list.items[first].end_ps) return;
  const size_t ended = count_ended(suspects, end_ps, first);
  if (ended > 0) testify(&suspects->list.items[ended - 1], event, verdict);
  if (ended < suspects->list.count) testify(&suspects->list.items[ended], event, verdict);
}

static bool is_within(const Event *inner, const Event *outer) {
  return outer->start_ps <= inner->start_ps &&
         inner->start_ps + inner->duration_ps <= outer->start_ps + outer->duration_ps;
}

// `program` is the latest launch of a whole program on the event's thread.
static bool hear_event(Inquiry *inquiry, const Event *event, Verdict verdict, Event *program) {
  if (verdict.cause < CAUSE_LAUNCH) {
    const HostWait wait = {event->start_ps, event->start_ps + event->duration_ps, verdict.evidence};
    return array_push(&inquiry->waits.by_cause[verdict.cause], wait);
  }
  if (verdict.cause == CAUSE_LAUNCH) {
    if (is_program_launch(verdict.evidence)) *program = *event;
  } else if (verdict.cause != CAUSE_HOST || event->duration_ps <= inquiry->shortest_ps / 2) {
    return true;
  } else if (is_within(event, program)) {
    verdict.cause = cause_within_launch(verdict.evidence);
  }
  for (size_t i = 0; i < inquiry->device_count; i++) hear(&inquiry->by_device[i], event, verdict);
  return true;
}

static bool hear_plane(Inquiry *inquiry, const Plane *plane, Error *err) {
  static const char *const names[] = {"step_num"};
  uint8_t *causes = alloc_zeroed(plane->type_count, 1);  // 1 + the Cause, or 0 until it is needed.
  StatPicker picker = {0};
  Scan scan = {0};
  bool ok =
      causes ? stat_picker_init(&picker, plane, names, COUNT_OF(names), err) : fail_no_memory(err);
  for (size_t i = 0; ok && !scan.failed && i < plane->line_count; i++) {
    if (line_is_derived(&plane->lines[i]) || is_background_thread(&plane->lines[i])) continue;
    scan_line(&scan, &plane->lines[i], picker.known ? &picker : NULL, err);
    Event program = {0};
    while (ok && scan_next(&scan)) {
      const Event *event = &scan.event;
      const bool is_marker = picker.known && scan.stats[0].kind != STAT_ABSENT;
      if (event->duration_ps <= 0 || event->occurrences != NO_INT || is_marker) continue;
      const Text name = plane->types[event->type].name;
      if (!causes[event->type]) causes[event->type] = (uint8_t)(1 + cause_of_host_event(name));
      const Verdict verdict = {causes[event->type] - 1, name};
      ok = hear_event(inquiry, event, verdict, &program) || fail_no_memory(err);
    }
  }
  ok = scan_finish(&scan) && ok;
  stat_picker_free(&picker);
  free(causes);
  return ok;
}

static Verdict judge(const Suspect *suspect, const HostWaits *waits) {
  const Verdict filling = host_waits_filling(waits, suspect->start_ps, suspect->end_ps);
  if (filling.cause != CAUSE_UNKNOWN) return filling;
  // Old profiles name a launch call after its kernel, which no rule would recognise.
  const Text call =
      suspect->launch ? suspect->launch->line->plane->types[suspect->launch->type].name : NO_TEXT;
  if (suspect->witness.cause == CAUSE_HOST && !text_equal(suspect->witness.evidence, call)) {
    return suspect->witness;
  }
  // Launching takes its time anyway; it shows only because the host had let the queue run dry.
  const HostWait *sync = host_sync_before(waits, suspect->start_ps, suspect->end_ps);
  if (sync) return (Verdict){CAUSE_SYNC, sync->name};
  if (suspect->witness.cause == CAUSE_LAUNCH) return suspect->witness;
  if (suspect->launch) return (Verdict){CAUSE_LAUNCH, call};
  return (Verdict){suspect->dispatch.data ? CAUSE_LAUNCH : CAUSE_UNKNOWN, suspect->dispatch};
}

static bool inquire(Inquiry *inquiry, Profile *profile, Error *err) {
  if (!planes_load(profile, PLANES_OF(PLANE_HOST), err)) return false;
  for (size_t i = 0; i < profile->plane_count; i++) {
    const Plane *plane = &profile->planes[i];
    if (plane->kind == PLANE_HOST && !hear_plane(inquiry, plane, err)) return false;
  }
  host_waits_merge(&inquiry->waits);
  return true;
}

static bool list_suspects(Inquiry *inquiry, Profile *profile, const DeviceTimes *times,
                          Error *err) {
  for (size_t i = 0; i < times->devices.count; i++) {
    const DeviceTime *device = &times->devices.items[i];
    if (times->activity->devices.items[i].plane->kind == PLANE_GPU) {
      inquiry->launches = launches_of(profile, err);
      if (!inquiry->launches) return false;
    }
    for (size_t k = 0; k < device->gaps.count; k++) {
      if (!list_suspect(inquiry, &device->gaps.items[k], &inquiry->by_device[i])) {
        return fail_no_memory(err);
      }
    }
  }
  return true;
}

static bool add_gap(Idle *idle, Interner *keys, const DeviceTime *device, const Gap *gap,
                    Verdict verdict) {
  const IdleTotal fresh = {device->device, cause_name(verdict.cause), .evidence = verdict.evidence};
  // These names are each kept in one place, so their addresses tell them apart.
  const char *const key[] = {fresh.device.data, fresh.cause, fresh.evidence.data};
  const uint32_t index = interner_add(keys, KEY_OF(key));
  if (index == NO_INDEX || (index == idle->totals.count && !array_push(&idle->totals, fresh))) {
    return false;
  }
  IdleTotal *total = &idle->totals.items[index];
  total->gaps += gap->count;
  total->duration_ps += gap->duration_ps;
  total->longest_ps = max_int(total->longest_ps, gap->duration_ps / gap->count);
  if (!gap->step && device->steps.count > 0 && gap->start_ps < device->steps.items[0].start_ps) {
    total->before_steps_ps += gap->duration_ps;
  }
  return array_push(&idle->total_of_gap, index);
}

static bool add_up(Idle *idle, const Inquiry *inquiry, const DeviceTimes *times, Error *err) {
  Interner keys = {0};
  bool ok = true;
  for (size_t i = 0; ok && i < times->devices.count; i++) {
    const DeviceTime *device = &times->devices.items[i];
    const Suspects *suspects = &inquiry->by_device[i];
    ok = interrupt_check(err);
    for (size_t k = 0, judged = 0; ok && k < device->gaps.count; k++) {
      const Gap *gap = &device->gaps.items[k];
      Verdict verdict = {CAUSE_UNKNOWN, NO_TEXT};
      if (judged < suspects->list.count && suspects->list.items[judged].gap == gap) {
        verdict = judge(&suspects->list.items[judged++], &inquiry->waits);
      }
      ok = add_gap(idle, &keys, device, gap, verdict) || fail_no_memory(err);
    }
  }
  interner_free(&keys);
  return ok;
}

static bool build(Profile *profile, void *fact, Error *err) {
  const DeviceTimes *times = device_times_of(profile, err);
  if (!times) return false;
  Inquiry inquiry = {.by_device = alloc_zeroed(times->devices.count, sizeof(Suspects)),
                     .device_count = times->devices.count,
                     .shortest_ps = INT64_MAX};
  if (!inquiry.by_device) return fail_no_memory(err);
  const bool ok = list_suspects(&inquiry, profile, times, err) &&
                  (!inquiry.any_suspect || inquire(&inquiry, profile, err)) &&
                  add_up(fact, &inquiry, times, err);
  for (size_t i = 0; i < inquiry.device_count; i++) array_free(&inquiry.by_device[i].list);
  free(inquiry.by_device);
  host_waits_free(&inquiry.waits);
  return ok;
}

static void destroy(void *fact) {
  Idle *idle = fact;
  array_free(&idle->total_of_gap);
  array_free(&idle->totals);
}

const Idle *idle_of(Profile *profile, Error *err) {
  static const FactKind kind = {sizeof(Idle), build, destroy};
  return fact_get(profile, &kind, err);
}

static bool build_gaps(Profile *profile, void *fact, Error *err) {
  IdleGaps *rows = fact;
  const Idle *idle = idle_of(profile, err);
  const DeviceTimes *times = idle ? device_times_of(profile, err) : NULL;
  if (!times) return false;
  if (!array_reserve(rows, idle->total_of_gap.count)) return fail_no_memory(err);
  for (size_t i = 0; i < times->devices.count; i++) {
    const DeviceTime *device = &times->devices.items[i];
    for (size_t k = 0; k < device->gaps.count; k++) {
      const Gap *gap = &device->gaps.items[k];
      const IdleTotal *total = &idle->totals.items[idle->total_of_gap.items[rows->count]];
      rows->items[rows->count++] = (IdleGap){.device = device->device,
                                             .step = gap->step ? gap->step->number : NO_INT,
                                             .start_ps = gap->start_ps,
                                             .duration_ps = gap->duration_ps,
                                             .gaps = gap->count,
                                             .cause = total->cause,
                                             .evidence = total->evidence};
    }
  }
  return true;
}

static void destroy_gaps(void *fact) { array_free((IdleGaps *)fact); }

const IdleGaps *idle_gaps_of(Profile *profile, Error *err) {
  static const FactKind kind = {sizeof(IdleGaps), build_gaps, destroy_gaps};
  return fact_get(profile, &kind, err);
}

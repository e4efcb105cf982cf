#include "facts/time/collectives.h"

#include "base/interrupt.h"
#include "facts/time/device_time.h"
#include "xspace/fact.h"

typedef struct Part {
  const CollectiveRun *run;
  const DeviceTime *device;
} Part;

// The parts of one collective; or of one collective on one device, in time order.
typedef struct Parts {
  const Part *items;
  size_t count;
} Parts;

static int compare_collectives(const CollectiveRun *a, const CollectiveRun *b) {
  if (a->op != b->op) return COMPARE(a->op, b->op);
  return a->kind == b->kind ? 0 : strcmp(a->kind, b->kind);
}

static int compare_parts(const void *left, const void *right) {
  const Part *a = left;
  const Part *b = right;
  const int order = compare_collectives(a->run, b->run);
  if (order != 0) return order;
  return a->device != b->device ? COMPARE(a->device, b->device) : COMPARE(a->run, b->run);
}

// Takes the parts of the first collective off `rest`; with `one_device`, only its first device's.
static Parts take_parts(Parts *rest, bool one_device) {
  Parts taken = {rest->items, 1};
  while (taken.count < rest->count &&
         compare_collectives(taken.items[0].run, taken.items[taken.count].run) == 0 &&
         (!one_device || taken.items[0].device == taken.items[taken.count].device)) {
    taken.count++;
  }
  *rest = (Parts){rest->items + taken.count, rest->count - taken.count};
  return taken;
}

static Collective describe(const DeviceTimes *times, const CollectiveRun *run) {
  const Op *op = &times->activity->ops.items[run->op];
  Collective collective = {op->program, op->module, op->name, times->roles[run->op].message};
  collective.message.kind = run->kind;
  return collective;
}

static CollectiveTotals sum_parts(Collective collective, Parts own) {
  CollectiveTotals totals = {collective, own.items[0].device->device,
                             .executions = (int64_t)own.count};
  for (size_t i = 0; i < own.count; i++) {
    const CollectiveRun *run = own.items[i].run;
    totals.duration_ps += run->end_ps - run->start_ps;
    totals.exposed_ps += run->exposed_ps;
    totals.barrier_ps += run->barrier_ps;
  }
  return totals;
}

// The device whose first execution ended first.
static Parts earliest_device(Parts all) {
  Parts earliest = take_parts(&all, true);
  while (all.count > 0) {
    const Parts own = take_parts(&all, true);
    if (own.items[0].run->end_ps < earliest.items[0].run->end_ps) earliest = own;
  }
  return earliest;
}

// How many executions a device lacks at the start: the capture does not begin on all at once.
static size_t missed_executions(Parts earliest, const CollectiveRun *first) {
  size_t low = 0;
  for (size_t high = earliest.count - 1; low < high;) {
    const size_t middle = low + (high - low) / 2;
    const int64_t end_ps = earliest.items[middle].run->end_ps;
    const int64_t halfway_ps = end_ps + (earliest.items[middle + 1].run->end_ps - end_ps) / 2;
    if (end_ps < first->start_ps && halfway_ps < first->end_ps) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low;
}

static CollectiveInstance begin_instance(Collective collective) {
  return (CollectiveInstance){collective, NO_INT, .first_arrival_ps = INT64_MAX,
                              .end_ps = INT64_MIN, .min_duration_ps = INT64_MAX};
}

static void join_instance(CollectiveInstance *instance, Part part) {
  const CollectiveRun *run = part.run;
  const int64_t arrival_ps = run->start_ps - run->barrier_ps;
  if (instance->devices == 0 || arrival_ps > instance->last_arrival_ps) {
    instance->early_ps += instance->devices * (arrival_ps - instance->last_arrival_ps);
    instance->last_arrival_ps = arrival_ps;
    instance->last_device = part.device->device;
  } else {
    instance->early_ps += instance->last_arrival_ps - arrival_ps;
  }
  instance->devices++;
  instance->first_arrival_ps = min_int(instance->first_arrival_ps, arrival_ps);
  instance->end_ps = max_int(instance->end_ps, run->end_ps);
  instance->min_duration_ps = min_int(instance->min_duration_ps, run->end_ps - run->start_ps);
  if (instance->step == NO_INT) {
    const int64_t middle_ps = run->start_ps + (run->end_ps - run->start_ps) / 2;
    const DeviceStep *step = step_at(part.device->steps, middle_ps);
    if (step) instance->step = step->number;
  }
}

static bool add_collective(const DeviceTimes *times, Parts all, Collectives *out) {
  const Collective collective = describe(times, all.items[0].run);
  const Parts earliest = earliest_device(all);
  const size_t first_instance = out->instances.count;
  while (all.count > 0) {
    const Parts own = take_parts(&all, true);
    if (!array_push(&out->totals, sum_parts(collective, own))) return false;
    const size_t first = first_instance + missed_executions(earliest, own.items[0].run);
    while (out->instances.count < first + own.count) {
      if (!array_push(&out->instances, begin_instance(collective))) return false;
    }
    for (size_t i = 0; i < own.count; i++) {
      join_instance(&out->instances.items[first + i], own.items[i]);
    }
  }
  return true;
}

// Hosts number their programs differently, so across hosts a collective goes by its names.
static bool number_repeats(Collectives *collectives) {
  Interner keys = {0};
  ARRAY(int64_t) counts = {0};
  Buffer key = {0};
  bool ok = true;
  for (size_t i = 0; ok && i < collectives->instances.count; i++) {
    CollectiveInstance *instance = &collectives->instances.items[i];
    buffer_clear(&key);
    buffer_add(&key, KEY_OF(instance->step));
    buffer_add(&key, KEY_OF(instance->collective.module.size));
    buffer_add(&key, instance->collective.module);
    buffer_add(&key, instance->collective.op);
    const uint32_t index = key.failed ? NO_INDEX : interner_add(&keys, buffer_text(&key));
    ok = index != NO_INDEX && (index < counts.count || array_push(&counts, 0));
    if (ok) instance->repeat = counts.items[index]++;
  }
  interner_free(&keys);
  array_free(&counts);
  buffer_free(&key);
  return ok;
}

static bool build(Profile *profile, void *fact, Error *err) {
  const DeviceTimes *times = device_times_of(profile, err);
  if (!times) return false;
  ARRAY(Part) parts = {0};
  bool ok = true;
  for (size_t i = 0; i < times->devices.count; i++) {
    const DeviceTime *device = &times->devices.items[i];
    for (size_t k = 0; ok && k < device->collectives.count; k++) {
      ok = array_push(&parts, (Part){&device->collectives.items[k], device}) || fail_no_memory(err);
    }
  }
  array_sort(&parts, compare_parts);
  for (Parts rest = {parts.items, parts.count}; ok && rest.count > 0;) {
    ok = interrupt_check(err) &&
         (add_collective(times, take_parts(&rest, false), fact) || fail_no_memory(err));
  }
  array_free(&parts);
  return ok && (number_repeats(fact) || fail_no_memory(err));
}

static void destroy(void *fact) {
  Collectives *collectives = fact;
  array_free(&collectives->totals);
  array_free(&collectives->instances);
}

const Collectives *collectives_of(Profile *profile, Error *err) {
  static const FactKind kind = {sizeof(Collectives), build, destroy};
  return fact_get(profile, &kind, err);
}

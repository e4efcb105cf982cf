#include "facts/time/steps.h"

#include "base/parallel.h"
#include "facts/time/executions.h"
#include "facts/time/step_inference.h"
#include "facts/time/step_markers.h"
#include "xspace/fact.h"

const DeviceStep *step_near(StepRange steps, int64_t time_ps, size_t *begun) {
  while (*begun < steps.count && steps.items[*begun].device_start_ps <= time_ps) ++*begun;
  const DeviceStep *latest = *begun > 0 ? &steps.items[*begun - 1] : NULL;
  return latest && time_ps < step_end(latest) ? latest : NULL;
}

const DeviceStep *step_at(StepRange steps, int64_t time_ps) {
  size_t low = 0;
  for (size_t high = steps.count; low < high;) {
    const size_t middle = low + (high - low) / 2;
    if (steps.items[middle].device_start_ps <= time_ps) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return step_near(steps, time_ps, &low);
}

static int compare_steps(const void *left, const void *right) {
  const DeviceStep *a = left;
  const DeviceStep *b = right;
  if (a->device_start_ps != b->device_start_ps) {
    return COMPARE(a->device_start_ps, b->device_start_ps);
  }
  if (a->duration_ps != b->duration_ps) return COMPARE(b->duration_ps, a->duration_ps);
  return a->number != b->number ? COMPARE(a->number, b->number) : text_compare(a->name, b->name);
}

void steps_sort(StepList *steps) { array_sort(steps, compare_steps); }

typedef struct Search {
  Profile *profile;
  const Activity *activity;
  StepList markers;
  StepList *found;  // By device.
} Search;

static bool any_found(const Search *search) {
  for (size_t i = 0; i < search->activity->devices.count; i++) {
    if (search->found[i].count > 0) return true;
  }
  return false;
}

static bool find_marked(void *context, size_t index, Error *err) {
  const Search *search = context;
  return marked_steps(search->profile, search->activity, &search->activity->devices.items[index],
                      step_range(&search->markers), &search->found[index], err);
}

// A TPU's first and last module can reach far beyond its recorded ops. Such a step is cut to the
// time for which there are ops.
static void trim_ends(StepList *steps, const ActiveDevice *device) {
  if (steps->count < 3) return;
  DeviceStep *first = &steps->items[0];
  const int64_t unseen_ps = device->first_start_ps - first->device_start_ps;
  if (unseen_ps > first[1].duration_ps && unseen_ps < first->duration_ps) {
    first->start_ps += unseen_ps;
    first->device_start_ps += unseen_ps;
    first->duration_ps -= unseen_ps;
  }
  DeviceStep *last = array_last(steps);
  const int64_t overhang_ps = step_end(last) - device->last_end_ps;
  if (overhang_ps > last[-1].duration_ps && overhang_ps < last->duration_ps) {
    last->duration_ps -= overhang_ps;
  }
}

static bool find_inferred(void *context, size_t index, Error *err) {
  const Search *search = context;
  const ActiveDevice *device = &search->activity->devices.items[index];
  Executions executions = {0};
  const bool ok = executions_find(search->activity, device, &executions, err) &&
                  infer_steps(&executions, &search->found[index], err);
  trim_ends(&search->found[index], device);
  array_free(&executions);
  return ok;
}

static bool append(StepList *all, const StepList *steps, Text device, Error *err) {
  for (size_t i = 0; i < steps->count; i++) {
    DeviceStep step = steps->items[i];
    step.device = device;
    step.position = (int64_t)i;
    step.period_ps =
        i + 1 < steps->count ? steps->items[i + 1].device_start_ps - step.device_start_ps : NO_INT;
    if (!array_push(all, step)) return fail_no_memory(err);
  }
  return true;
}

static bool gather(const Search *search, DeviceSteps *steps, Error *err) {
  const size_t device_count = search->activity->devices.count;
  if (device_count == 0) return append(&steps->all, &search->markers, NO_TEXT, err);

  // Markers that no device work can be tied to still tell how long a step takes.
  const bool only_markers = !any_found(search);
  for (size_t i = 0; i < device_count; i++) {
    const StepList *found = only_markers ? &search->markers : &search->found[i];
    if (!append(&steps->all, found, search->activity->devices.items[i].name, err)) return false;
    steps->by_device[i].count = found->count;
  }
  for (size_t i = 0, first = 0; first < steps->all.count; first += steps->by_device[i++].count) {
    steps->by_device[i].items = &steps->all.items[first];
  }
  return true;
}

static bool build(Profile *profile, void *fact, Error *err) {
  DeviceSteps *steps = fact;
  Search search = {.profile = profile, .activity = activity_of(profile, err)};
  if (!search.activity) return false;
  const size_t device_count = search.activity->devices.count;
  search.found = alloc_zeroed(device_count, sizeof *search.found);
  steps->by_device = alloc_zeroed(device_count, sizeof *steps->by_device);

  const bool ok = ((search.found && steps->by_device) || fail_no_memory(err)) &&
                  host_markers(profile, &search.markers, err) &&
                  parallel_for(device_count, find_marked, &search, err) &&
                  (any_found(&search) || parallel_for(device_count, find_inferred, &search, err)) &&
                  gather(&search, steps, err);

  for (size_t i = 0; search.found && i < device_count; i++) array_free(&search.found[i]);
  free(search.found);
  array_free(&search.markers);
  return ok;
}

static void destroy(void *fact) {
  DeviceSteps *steps = fact;
  array_free(&steps->all);
  free(steps->by_device);
}

const DeviceSteps *device_steps_of(Profile *profile, Error *err) {
  static const FactKind kind = {sizeof(DeviceSteps), build, destroy};
  return fact_get(profile, &kind, err);
}

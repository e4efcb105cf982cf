#include "facts/time/gpu_report.h"

#include "base/number.h"
#include "base/parallel.h"
#include "facts/time/name_rules.h"
#include "facts/timeline/order.h"
#include "xspace/fact.h"

static const NameRule class_rules[] = {
    {"copy", AT_START, WORK_MEMCPY},        {"memcpy", AT_START, WORK_MEMCPY},
    {"memset", AT_START, WORK_MEMCPY},      {"nccl", ANYWHERE, WORK_COMMUNICATION},
    {"rccl", ANYWHERE, WORK_COMMUNICATION}, {"cross_device_reduce", ANYWHERE, WORK_COMMUNICATION},
};

static const char *const class_names[] = {[WORK_COMPUTE] = "computation",
                                          [WORK_COMMUNICATION] = "communication",
                                          [WORK_MEMCPY] = "memcpy"};

typedef struct Tally {
  GpuEventGroup group;
  WorkKind kind;
} Tally;

typedef struct Gpu {
  const Plane *plane;
  Occupancy occupancy;
  Interner ops;
  IntMap by_type_and_op;  // Into `tallies`.
  ARRAY(Tally) tallies;
} Gpu;

static Text device_name(const Plane *plane) { return text_skip(plane->name, strlen("/device:")); }

static bool is_stream(const Line *line) {
  const Text name = line->display_name.size > 0 ? line->display_name : line->name;
  return name.size > 0 ? text_starts_with(name, "Stream #") : (uint64_t)line->file_id < 100;
}

// NULL when out of memory.
static Tally *tally_of(Gpu *gpu, uint32_t type, Text hlo_op) {
  const uint32_t op = interner_add(&gpu->ops, hlo_op);
  if (op == NO_INDEX) return NULL;
  const uint64_t key = (uint64_t)type << 32 | op;
  const uint32_t index = int_map_get(&gpu->by_type_and_op, key);
  if (index != NO_INDEX) return &gpu->tallies.items[index];

  const Text name = gpu->plane->types[type].name;
  const WorkKind kind = name_rules_apply(class_rules, COUNT_OF(class_rules), name, WORK_COMPUTE);
  const GpuEventGroup group = {.device = device_name(gpu->plane),
                               .name = name,
                               .hlo_op = hlo_op.size > 0 ? gpu->ops.keys.items[op] : NO_TEXT,
                               .event_class = class_names[kind]};
  const bool added = int_map_put(&gpu->by_type_and_op, key, (uint32_t)gpu->tallies.count) &&
                     array_push(&gpu->tallies, (Tally){group, kind});
  return added ? array_last(&gpu->tallies) : NULL;
}

static bool add_event(Gpu *gpu, const Scan *scan) {
  const Event *event = &scan->event;
  if (event->occurrences != NO_INT) return true;
  Tally *tally = tally_of(gpu, event->type, stat_text(&scan->stats[0]));
  if (!tally) return false;
  tally->group.events++;
  tally->group.duration_ps += event->duration_ps;
  return occupancy_add(&gpu->occupancy, tally->kind, event->start_ps,
                       event->start_ps + event->duration_ps);
}

static bool read_gpu(void *context, size_t index, Error *err) {
  static const char *const names[] = {"hlo_op"};
  Gpu *gpu = (Gpu *)context + index;
  StatPicker picker = {0};
  MergedScan merged = {0};
  bool ok = stat_picker_init(&picker, gpu->plane, names, COUNT_OF(names), err);
  for (size_t i = 0; ok && i < gpu->plane->line_count; i++) {
    const Line *line = &gpu->plane->lines[i];
    ok = !is_stream(line) || merged_scan_add(&merged, line, &picker, err);
  }
  while (ok) {
    const Scan *scan = merged_scan_next(&merged);
    if (!scan) break;
    ok = add_event(gpu, scan) || fail_no_memory(err);
  }
  ok = merged_scan_finish(&merged) && ok;
  stat_picker_free(&picker);
  return ok && (occupancy_close(&gpu->occupancy) || fail_no_memory(err));
}

static bool publish(const Gpu *gpu, GpuReport *report) {
  for (size_t i = 0; i < gpu->tallies.count; i++) {
    GpuEventGroup group = gpu->tallies.items[i].group;
    if (!arena_keep(&report->arena, &group.hlo_op) || !array_push(&report->groups, group)) {
      return false;
    }
  }
  const GpuTimeline timeline = {device_name(gpu->plane), gpu->occupancy.total,
                                gpu->occupancy.covered_ps[WORK_COMMUNICATION],
                                gpu->occupancy.covered_ps[WORK_MEMCPY]};
  return gpu->tallies.count == 0 || array_push(&report->timelines, timeline);
}

static bool build(Profile *profile, void *fact, Error *err) {
  if (!planes_load(profile, PLANES_OF(PLANE_GPU), err)) return false;
  Gpu *gpus = alloc_zeroed(profile->plane_count, sizeof *gpus);
  if (!gpus) return fail_no_memory(err);
  size_t count = 0;
  for (size_t i = 0; i < profile->plane_count; i++) {
    if (profile->planes[i].kind == PLANE_GPU) gpus[count++].plane = &profile->planes[i];
  }
  bool ok = parallel_for(count, read_gpu, gpus, err);
  for (size_t i = 0; i < count; i++) {
    ok = ok && (publish(&gpus[i], fact) || fail_no_memory(err));
    occupancy_free(&gpus[i].occupancy);
    interner_free(&gpus[i].ops);
    int_map_free(&gpus[i].by_type_and_op);
    array_free(&gpus[i].tallies);
  }
  free(gpus);
  return ok;
}

static void destroy(void *fact) {
  GpuReport *report = fact;
  array_free(&report->timelines);
  array_free(&report->groups);
  arena_free(&report->arena);
}

const GpuReport *gpu_report_of(Profile *profile, Error *err) {
  static const FactKind kind = {sizeof(GpuReport), build, destroy};
  return fact_get(profile, &kind, err);
}

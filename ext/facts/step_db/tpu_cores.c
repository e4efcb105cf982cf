#include "facts/step_db/tpu_cores.h"

#include "base/number.h"
#include "base/parallel.h"
#include "facts/step_db/busy.h"
#include "facts/step_db/tpu_ops.h"
#include "xspace/fact.h"

enum { DEVICE_ORDINAL = WIRE_TAG(2, WIRE_VARINT), LOCAL_CHIP_ID = WIRE_TAG(4, WIRE_VARINT) };

static TpuCore describe(const Plane *plane) {
  const TpuCore unknown = {.plane = plane,
                           .name = plane->name,
                           .core_id = plane->file_id,
                           .is_sparse = plane->kind == PLANE_SPARSE_CORE,
                           .device_ordinal = NO_INT,
                           .chip_id = NO_INT};
  const Stat details = plane_stat(plane, "core_details");
  if (details.kind == STAT_ABSENT) return unknown;
  TpuCore core = unknown;
  core.device_ordinal = core.chip_id = 0;
  Wire wire = wire_over(stat_bytes(&details));
  for (WireField field; wire_next(&wire, &field);) {
    if (field.tag == DEVICE_ORDINAL) core.device_ordinal = (uint32_t)field.value;
    if (field.tag == LOCAL_CHIP_ID) core.chip_id = (uint32_t)field.value;
  }
  return wire_at_end(&wire) ? core : unknown;
}

static bool build_cores(Profile *profile, void *fact, Error *err) {
  TpuCores *cores = fact;
  if (!planes_load(profile, PLANES_OF(PLANE_TPU) | PLANES_OF(PLANE_SPARSE_CORE), err)) return false;
  for (size_t i = 0; i < profile->plane_count; i++) {
    const Plane *plane = &profile->planes[i];
    if (is_tpu_core(plane) && !array_push(cores, describe(plane))) return fail_no_memory(err);
  }
  return true;
}

static void destroy_cores(void *fact) { array_free((TpuCores *)fact); }

const TpuCores *tpu_cores_of(Profile *profile, Error *err) {
  static const FactKind kind = {sizeof(TpuCores), build_cores, destroy_cores};
  return fact_get(profile, &kind, err);
}

// The cores, ordered so that those of chip i are [firsts[i], firsts[i + 1]).
typedef struct Chips {
  TpuCores cores;
  ARRAY(size_t) firsts;
  ChipDuties *duties;
} Chips;

static int by_chip(const void *left, const void *right) {
  const TpuCore *a = left;
  const TpuCore *b = right;
  return a->chip_id != b->chip_id ? COMPARE(a->chip_id, b->chip_id) : COMPARE(a->plane, b->plane);
}

static bool find_chips(Chips *chips, const TpuCores *cores) {
  for (size_t i = 0; i < cores->count; i++) {
    if (!array_push(&chips->cores, cores->items[i])) return false;
  }
  array_sort(&chips->cores, by_chip);
  for (size_t i = 0; i < chips->cores.count; i++) {
    const TpuCore *core = &chips->cores.items[i];
    if (i && core->chip_id != NO_INT && core->chip_id == core[-1].chip_id) continue;
    if (!array_push(&chips->firsts, i) ||
        !array_push(chips->duties, (ChipDuty){.first_core = core->name})) {
      return false;
    }
  }
  return array_push(&chips->firsts, chips->cores.count);
}

static void measure(ChipDuty *duty, const Busy *busy) {
  duty->window_ps = busy->window.end_ps - busy->window.start_ps;
  duty->busy_ps = duty->certainly_busy_ps = stretches_within(&busy->certain, busy->window);
  for (size_t i = 0; i < busy->doubtful.list.count; i++) {
    const Stretch call = busy->doubtful.list.items[i];
    duty->busy_ps += call.end_ps - call.start_ps - stretches_within(&busy->certain, call);
  }
}

static bool measure_chip(void *context, size_t chip, Error *err) {
  const Chips *chips = context;
  Busy busy = {0};
  bool ok = true;
  for (size_t i = chips->firsts.items[chip]; ok && i < chips->firsts.items[chip + 1]; i++) {
    ok = busy_add_core(&busy, chips->cores.items[i].plane, err);
  }
  ok = ok && busy_seal(&busy, err);
  if (ok) measure(&chips->duties->items[chip], &busy);
  busy_free(&busy);
  return ok;
}

static bool build_duties(Profile *profile, void *fact, Error *err) {
  const TpuCores *cores = tpu_cores_of(profile, err);
  Chips chips = {.duties = fact};
  const bool ok = cores && (find_chips(&chips, cores) || fail_no_memory(err)) &&
                  parallel_for(chips.duties->count, measure_chip, &chips, err);
  array_free(&chips.cores);
  array_free(&chips.firsts);
  return ok;
}

static void destroy_duties(void *fact) { array_free((ChipDuties *)fact); }

const ChipDuties *chip_duties_of(Profile *profile, Error *err) {
  static const FactKind kind = {sizeof(ChipDuties), build_duties, destroy_duties};
  return fact_get(profile, &kind, err);
}

#include "facts/op_metrics/gpu_events.h"

#include "base/number.h"
#include "base/parallel.h"
#include "base/pipeline.h"
#include "hlo/catalog.h"
#include "xspace/fact.h"
#include "xspace/scan.h"

// The text stats come first.
enum { HLO_OP, TF_OP, KERNEL_DETAILS, EQUATION, PROGRAM_ID, FLOPS, BYTES, ENERGY, STAT_COUNT };

static const char *const stat_names[STAT_COUNT] = {
    "hlo_op",     "tf_op", "kernel_details", "equation",
    "program_id", "flops", "bytes_accessed", "vdd_energy_j",
};

typedef struct Pass {
  GpuSums *total;
  StatPicker picker;
  Pieces pieces;
} Pass;

static void sums_free(GpuSums *sums) {
  array_free(&sums->list);
  interner_free(&sums->keys);
  arena_free(&sums->arena);
}

static void sums_start(GpuSums *sums, const Plane *plane) {
  sums_free(sums);
  *sums = (GpuSums){.plane = plane, .first_offset_ps = INT64_MAX};
}

static bool keep_texts(Arena *arena, GpuEvents *events) {
  return arena_keep(arena, &events->hlo_op) && arena_keep(arena, &events->tf_op) &&
         arena_keep(arena, &events->kernel_details) && arena_keep(arena, &events->equation);
}

static void add_quantities(GpuEvents *total, const GpuEvents *more) {
  total->count += more->count;
  total->time_ps += more->time_ps;
  total->min_ps = min_int(total->min_ps, more->min_ps);
  total->flops += more->flops;
  total->bytes += more->bytes;
  total->energy_j += more->energy_j;
  total->timed_count += more->timed_count;
  total->total_ns += more->total_ns;
  total->min_ns = min_int(total->min_ns, more->min_ns);
  total->max_ns = max_int(total->max_ns, more->max_ns);
}

static bool sums_add(GpuSums *sums, Text key, const GpuEvents *events) {
  const uint32_t index = interner_add(&sums->keys, key);
  if (index == NO_INDEX) return false;
  if (index < sums->list.count) {
    add_quantities(&sums->list.items[index], events);
    return true;
  }
  return array_push(&sums->list, *events) && keep_texts(&sums->arena, array_last(&sums->list));
}

// Texts that the plane has interned, as most are, go into the key by number.
static void build_key(Buffer *key, const Scan *scan) {
  const Stat *stats = scan->stats;
  struct {
    int64_t program;
    uint32_t type, has_program;
    int64_t texts[PROGRAM_ID];  // Below 0: minus the size of a text that follows.
  } head = {stat_integer(&stats[PROGRAM_ID]), scan->event.type,
            stats[PROGRAM_ID].kind != STAT_ABSENT};
  for (size_t i = 0; i < PROGRAM_ID; i++) {
    if (stats[i].kind == STAT_ABSENT) continue;
    head.texts[i] =
        stats[i].reference ? stats[i].reference : -1 - (int64_t)stat_text(&stats[i]).size;
  }
  buffer_clear(key);
  buffer_add(key, KEY_OF(head));
  for (size_t i = 0; i < PROGRAM_ID; i++) {
    if (head.texts[i] < 0) buffer_add(key, stat_text(&stats[i]));
  }
}

static GpuEvents one_event(const Scan *scan) {
  const Stat *stats = scan->stats;
  const int64_t duration_ps = scan->event.duration_ps;
  const bool timed = duration_ps > 0;
  const bool has_untyped_op = stats[HLO_OP].kind != STAT_ABSENT && stats[HLO_OP].kind != STAT_TEXT;
  return (GpuEvents){
      .name = scan->line->plane->types[scan->event.type].name,
      .program = {(uint64_t)stat_integer(&stats[PROGRAM_ID]),
                  stats[PROGRAM_ID].kind != STAT_ABSENT},
      .hlo_op = has_untyped_op ? TEXT_OF("") : stat_text(&stats[HLO_OP]),
      .tf_op = stat_text(&stats[TF_OP]),
      .kernel_details = stat_text(&stats[KERNEL_DETAILS]),
      .equation = stat_text(&stats[EQUATION]),
      .first_line = scan->line,
      .first_event = scan->event.index,
      .count = 1,
      .time_ps = duration_ps,
      .min_ps = duration_ps,
      .flops = (double)(uint64_t)stat_integer(&stats[FLOPS]),
      .bytes = (double)(uint64_t)stat_integer(&stats[BYTES]),
      .energy_j = stat_real(&stats[ENERGY]),
      .timed_count = timed,
      .total_ns = timed ? duration_ps / 1000 : 0,
      .min_ns = timed ? duration_ps / 1000 : INT64_MAX,
      .max_ns = timed ? duration_ps / 1000 : 0,
  };
}

static bool sum_piece(void *context, size_t index, void *slot, Error *err) {
  const Pass *pass = context;
  GpuSums *sums = slot;
  sums_start(sums, pass->total->plane);
  Buffer key = {0};
  Scan scan = {0};
  scan_piece(&scan, pass->pieces.items[index], &pass->picker, err);
  bool ok = true;
  while (ok && scan_next(&scan)) {
    const Event *event = &scan.event;
    sums->first_offset_ps = min_int(sums->first_offset_ps, event->offset_ps);
    sums->last_offset_ps = max_int(sums->last_offset_ps, event->offset_ps + event->duration_ps);
    const GpuEvents events = one_event(&scan);
    build_key(&key, &scan);
    ok = (!key.failed && sums_add(sums, buffer_text(&key), &events)) || fail_no_memory(err);
  }
  buffer_free(&key);
  return scan_finish(&scan) && ok;
}

static bool merge_piece(void *context, void *slot, Error *err) {
  GpuSums *total = ((Pass *)context)->total;
  const GpuSums *sums = slot;
  total->first_offset_ps = min_int(total->first_offset_ps, sums->first_offset_ps);
  total->last_offset_ps = max_int(total->last_offset_ps, sums->last_offset_ps);
  for (size_t i = 0; i < sums->list.count; i++) {
    if (!sums_add(total, sums->keys.keys.items[i], &sums->list.items[i]))
      return fail_no_memory(err);
  }
  return true;
}

static void free_slot(void *slot) { sums_free(slot); }

static bool sum_plane(void *planes, size_t index, Error *err) {
  Pass pass = {.total = &((GpuPlanes *)planes)->items[index]};
  const Plane *plane = pass.total->plane;
  bool ok = stat_picker_init(&pass.picker, plane, stat_names, STAT_COUNT, err);
  for (size_t i = 0; ok && i < plane->line_count; i++) {
    ok = line_is_derived(&plane->lines[i]) || line_split(&plane->lines[i], &pass.pieces, err);
  }
  const Pipeline pipeline = {pass.pieces.count, &pass,       sizeof(GpuSums),
                             sum_piece,         merge_piece, free_slot};
  ok = ok && pipeline_run(&pipeline, err);
  interner_free(&pass.total->keys);
  array_free(&pass.pieces);
  stat_picker_free(&pass.picker);
  return ok;
}

static bool load_modules(Profile *profile, const GpuSums *sums, Error *err) {
  ARRAY(ProgramId) ids = {0};
  bool ok = true;
  for (size_t i = 0; ok && i < sums->list.count; i++) {
    const GpuEvents *events = &sums->list.items[i];
    if (!events->hlo_op.data || !events->program.known) continue;
    ok = array_push(&ids, events->program) || fail_no_memory(err);
  }
  ok = ok && hlo_modules_load(profile, ids.items, ids.count, err);
  array_free(&ids);
  return ok;
}

static bool find_instructions(Profile *profile, GpuSums *sums, Error *err) {
  for (size_t i = 0; i < sums->list.count; i++) {
    GpuEvents *events = &sums->list.items[i];
    if (!events->hlo_op.data || !events->program.known) continue;
    const HloModule *module = NULL;
    if (!hlo_module_of(profile, events->program, &module, err)) return false;
    if (module) events->instruction = hlo_find(module, text_after_last(events->hlo_op, "::"));
  }
  return true;
}

static bool build(Profile *profile, void *fact, Error *err) {
  GpuPlanes *planes = fact;
  if (!planes_load(profile, PLANES_OF(PLANE_GPU), err)) return false;
  for (size_t i = 0; i < profile->plane_count; i++) {
    if (profile->planes[i].kind != PLANE_GPU) continue;
    if (!array_push(planes, (GpuSums){0})) return fail_no_memory(err);
    sums_start(array_last(planes), &profile->planes[i]);
  }
  bool ok = parallel_for(planes->count, sum_plane, planes, err);
  for (size_t i = 0; ok && i < planes->count; i++) {
    ok = load_modules(profile, &planes->items[i], err) &&
         find_instructions(profile, &planes->items[i], err);
  }
  return ok;
}

static void destroy(void *fact) {
  GpuPlanes *planes = fact;
  for (size_t i = 0; i < planes->count; i++) sums_free(&planes->items[i]);
  array_free(planes);
}

const GpuPlanes *gpu_planes_of(Profile *profile, Error *err) {
  static const FactKind gpu_planes_fact = {sizeof(GpuPlanes), build, destroy};
  return fact_get(profile, &gpu_planes_fact, err);
}

#include <inttypes.h>

#include "facts/diagnostics/checks.h"
#include "facts/gemm_ops.h"
#include "hlo/catalog.h"
#include "hlo/cost.h"
#include "hlo/xprof_limits.h"

static bool add_if_damaged(Profile *profile, const Program *program, NameList *damaged,
                           Error *err) {
  const char *problem = NULL;
  if (!hlo_module_problem(profile, program->id, &problem, err)) return false;
  if (problem)
    name_list_add(damaged, "%.*s (%s)", TEXT_ARGS(text_head(program->name, 80)), problem);
  return true;
}

static void report_damaged(NameList *damaged, Report *report) {
  if (damaged->count == 0) return;
  report_add(report, SEVERITY_WARNING, "missing_hlo",
             "timings stay, but expressions, FLOPs and source lines may be missing; copy the file "
             "again, or capture again",
             "the HLO of these programs cannot be read: %s", name_list_text(damaged));
}

// Sorts the programs that ran into those with no HLO and those with bad HLO.
typedef struct Census {
  const Programs *programs;
  Interner seen;
  Buffer name;
  NameList absent;
  NameList damaged;
} Census;

static bool count_program(Profile *profile, const Op *op, Census *census, Error *err) {
  Buffer *name = &census->name;
  buffer_clear(name);
  buffer_add(name, op->module.size ? op->module : TEXT_OF("program"));
  if (op->program.known) buffer_printf(name, "(%" PRIu64 ")", op->program.value);
  const size_t known = census->seen.keys.count;
  const uint32_t index = name->failed ? NO_INDEX : interner_add(&census->seen, buffer_text(name));
  if (index == NO_INDEX) return fail_no_memory(err);
  if (index < known) return true;

  const Programs *programs = census->programs;
  const uint32_t held =
      op->program.known ? int_map_get(&programs->by_id, op->program.value) : NO_INDEX;
  if (held != NO_INDEX)
    return add_if_damaged(profile, &programs->list.items[held], &census->damaged, err);
  name_list_add(&census->absent, "%s", name->data);
  return true;
}

static bool check_hlo(Profile *profile, Report *report, Error *err) {
  const Activity *activity = activity_of(profile, err);
  Census census = {.programs = activity ? programs_of(profile, err) : NULL};
  bool ok = census.programs && ops_load_modules(profile, &activity->ops, err);
  for (size_t i = 0; ok && i < activity->ops.count; i++) {
    const Op *op = &activity->ops.items[i];
    ok = (op->origin != OP_FROM_HLO && !op->program.known) ||
         count_program(profile, op, &census, err);
  }
  // Of a file that has nothing but programs, those are what the user came for.
  const bool has_only_programs = ok && activity->ops.count == 0;
  for (size_t i = 0; ok && has_only_programs && i < census.programs->list.count; i++) {
    ok = add_if_damaged(profile, &census.programs->list.items[i], &census.damaged, err);
  }
  if (census.absent.count) {
    report_add(
        report, SEVERITY_WARNING, "missing_hlo",
        "timings stay, but expressions, FLOPs and source lines may be missing, and "
        "memory_viewer and graph_viewer have nothing to show; capture with enable_hlo_proto, "
        "and keep the compiled functions alive until the capture stops",
        "the file lacks the HLO of these programs: %s", name_list_text(&census.absent));
  }
  report_damaged(&census.damaged, report);
  interner_free(&census.seen);
  buffer_free(&census.name);
  return ok;
}

bool check_idle_programs(Profile *profile, Report *report, Error *err) {
  const Activity *activity = activity_of(profile, err);
  const Programs *programs = activity ? programs_of(profile, err) : NULL;
  if (!programs || activity->ops.count == 0) return programs;
  IntMap ran = {0};
  bool ok = true;
  for (size_t i = 0; ok && i < activity->ops.count; i++) {
    const ProgramId program = activity->ops.items[i].program;
    ok = !program.known || int_map_put(&ran, program.value, 0) || fail_no_memory(err);
  }
  NameList damaged = {0};
  for (size_t i = 0; ok && i < programs->list.count; i++) {
    const Program *program = &programs->list.items[i];
    ok = int_map_get(&ran, program->id.value) != NO_INDEX ||
         add_if_damaged(profile, program, &damaged, err);
  }
  report_damaged(&damaged, report);
  int_map_free(&ran);
  return ok;
}

static void add_op_name(NameList *list, const Op *op) {
  name_list_add(list, "%.*s of program %" PRIu64, TEXT_ARGS(op->name), op->program.value);
}

static bool check_uncosted_gemms(Profile *profile, Report *report, Error *err) {
  const GemmOps *gemms = gemm_ops_of(profile, err);
  if (!gemms) return false;
  NameList uncosted = {0};
  for (size_t i = 0; i < gemms->count; i++) {
    const Op *op = &gemms->items[i].details.op;
    const HloInstruction *instruction = NULL;
    HloCost cost;
    if (!op_instruction(profile, op, &instruction, err)) return false;
    if (!instruction || !(gemms->items[i].details.flops > 0)) continue;
    if (!hlo_cost(instruction, (HloSpeedups){1, 1}, &cost, err)) return false;
    if (cost.model_flops == 0) add_op_name(&uncosted, op);
  }
  if (uncosted.count) {
    report_add(
        report, SEVERITY_INFO, "xprof_differs", "gemm_stats and op_stats have their FLOP/s",
        "XProf's tools give 0 FLOPs to matrix products that a library ran, unlike gemm_stats: %s",
        name_list_text(&uncosted));
  }
  return true;
}

static bool check_uncosted_programs(Profile *profile, const Ops *ops, Report *report, Error *err) {
  IntMap seen = {0};
  NameList uncosted = {0};
  const char *reason = NULL;
  bool ok = true;
  for (size_t i = 0; ok && i < ops->count; i++) {
    const Op *op = &ops->items[i];
    if (!op->program.known || int_map_get(&seen, op->program.value) != NO_INDEX) continue;
    const HloModule *module = NULL;
    ok = int_map_put(&seen, op->program.value, 0)
             ? hlo_module_of(profile, op->program, &module, err)
             : fail_no_memory(err);
    if (!ok || !module || !hlo_why_uncosted(module)) continue;
    if (!reason) reason = hlo_why_uncosted(module);
    name_list_add(&uncosted, "%.*s(%" PRIu64 ")", TEXT_ARGS(op->module), op->program.value);
  }
  int_map_free(&seen);
  if (reason) {
    report_add(report, SEVERITY_INFO, "xprof_differs", "op_stats has their FLOPs and bytes",
               "XProf's tools give 0 FLOPs and bytes to whole programs (%s), unlike op_stats: %s",
               reason, name_list_text(&uncosted));
  }
  return ok;
}

static bool check_xprof_quirks(Profile *profile, Report *report, Error *err) {
  if (!profile_has_plane(profile, PLANE_GPU)) return true;
  const Activity *activity = activity_of(profile, err);
  if (!activity || !ops_load_modules(profile, &activity->ops, err)) return false;
  NameList overcounted = {0};
  int64_t all_ps = 0;
  int64_t dropped_ps = 0;
  for (size_t i = 0; i < activity->ops.count; i++) {
    const Op *op = &activity->ops.items[i];
    const HloInstruction *instruction = NULL;
    if (!op_instruction(profile, op, &instruction, err)) return false;
    const bool dropped = !instruction && op->origin != OP_FROM_FRAMEWORK;
    all_ps += op->totals.self_ps;
    dropped_ps += dropped ? op->totals.self_ps : op->totals.command_buffer_ps;
    if (instruction && !op->totals.command_buffer_ps && op->totals.events > op->totals.executions) {
      add_op_name(&overcounted, op);
    }
  }
  if (overcounted.count) {
    report_add(report, SEVERITY_INFO, "xprof_differs", "op_stats has their executions and FLOP/s",
               "XProf's tools count an op, and its FLOPs, once for each of its kernels, unlike "
               "op_stats: %s",
               name_list_text(&overcounted));
  }
  if (dropped_ps > 0) {
    report_add(report, SEVERITY_INFO, "xprof_differs",
               "op_stats has a row for all device time, and device_breakdown has the idle time",
               "XProf's op tables lack the ops of up to %d%% of the device time, unlike op_stats",
               percent_of(dropped_ps, all_ps));
  }
  return check_uncosted_programs(profile, &activity->ops, report, err) &&
         check_uncosted_gemms(profile, report, err);
}

const Check program_checks[] = {
    {"missing_hlo", SEVERITY_WARNING, check_hlo},
    {"xprof_differs", SEVERITY_INFO, check_xprof_quirks},
    {0},
};

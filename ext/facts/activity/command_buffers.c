// Finds the ops of kernels that ran in a command buffer (a CUDA or HIP graph), where the profiler
// records only the buffer. This file gathers what the kernels' names tell; matcher.c does the rest.
#include "base/interrupt.h"
#include "facts/activity/matcher.h"
#include "hlo/catalog.h"

static bool contains_any(Text name, const char *const *parts) {
  while (*parts && !text_contains(name, *parts)) parts++;
  return *parts;
}

static Clue clue_from_kernel(const Schedule *schedule, const Op *kernel) {
  static const char *const collectives[] = {"nccl", "rccl", "cross_device_reduce", NULL};
  static const char *const copies[] = {"rocclr_copy", "memcpy", "Memcpy", NULL};
  static const char *const before[] = {
      "rocclr_fill", "memset", "Memset", "Im2d2Col", "Im3d2Col", "populate_rng_state", NULL};
  static const char *const after[] = {"splitKreduce", "_PostGSU", NULL};
  static const char *const gemms[] = {"gemm", "gemv", "Cijk", "nvjet", NULL};
  static const char *const branching[] = {"set_if_condition",    "set_if_else_condition",
                                          "set_case_condition",  "set_for_condition",
                                          "set_while_condition", NULL};
  Clue clue = {true, schedule_find_kernel(schedule, kernel->name), STEP_LIBRARY, ROLE_MAIN,
               contains_any(kernel->name, gemms)};
  // The kernels that steer a graph's loops and branches belong to no step.
  if (clue.position != NO_INDEX || contains_any(kernel->name, branching)) {
    clue.kind = STEP_GENERATED;
  } else if (contains_any(kernel->name, collectives)) {
    clue.kind = STEP_COLLECTIVE;
  } else if (text_is(kernel->category, "memcpy") || contains_any(kernel->name, copies)) {
    clue.kind = STEP_COPY;
  } else if (contains_any(kernel->name, before)) {
    clue.role = ROLE_PREPARES;
  } else if (contains_any(kernel->name, after)) {
    clue.role = ROLE_FINISHES;
  }
  return clue;
}

// A collective runs beside the other steps, so it says nothing of where they are.
static Clue clue_from_op(const Matcher *matcher, const Op *op) {
  const HloInstruction *instruction = hlo_find(matcher->module, op->name);
  const Schedule *schedule = &matcher->schedule;
  uint32_t position =
      instruction ? schedule->position_of_instruction[instruction->index] : NO_INDEX;
  if (position != NO_INDEX && schedule->steps.items[position].kind == STEP_COLLECTIVE) {
    position = NO_INDEX;
  }
  return (Clue){true, position, STEP_GENERATED, ROLE_MAIN};
}

static bool gather_clues(Matcher *matcher) {
  const Schedule *schedule = &matcher->schedule;
  for (size_t i = 0; i < matcher->kernels.count; i++) {
    const DeviceEvent *event = matcher->kernels.items[i].event;
    Clue *clue = &matcher->clues[event->op];
    if (clue->known) continue;
    const Op *op = &matcher->draft->ops.list.items[event->op];
    *clue = event->in_command_buffer ? clue_from_kernel(schedule, op) : clue_from_op(matcher, op);
    if (clue->position == NO_INDEX) continue;
    // A fusion that ran as a copy outside the graphs has no kernel to lend.
    const bool was_copy = event->is_transfer && schedule->steps.items[clue->position].may_copy;
    matcher->has_own_kernel[clue->position] |= !was_copy;
  }
  for (uint32_t position = 0; position < schedule->steps.count; position++) {
    if (matcher->has_own_kernel[position]) continue;
    Positions *borrowers = &matcher->borrowers[schedule->steps.items[position].twins];
    if (!array_push(borrowers, position)) return false;
  }
  return true;
}

// A fusion that only moves data ran as a copy if neither its kernel nor a twin's ever shows up.
static bool list_kinds(Matcher *matcher) {
  Schedule *schedule = &matcher->schedule;
  bool *has_kernel = alloc_zeroed(schedule->twins.keys.count, sizeof *has_kernel);
  bool ok = has_kernel;
  for (uint32_t position = 0; ok && position < schedule->steps.count; position++) {
    has_kernel[schedule->steps.items[position].twins] |= matcher->has_own_kernel[position];
  }
  for (uint32_t position = 0; ok && position < schedule->steps.count; position++) {
    Step *step = &schedule->steps.items[position];
    if (step->may_copy && !has_kernel[step->twins]) step->kind = STEP_COPY;
    ok = array_push(&matcher->of_kind[step->kind], position);
  }
  free(has_kernel);
  return ok;
}

static bool move_to_ops(Matcher *matcher) {
  OpSet *ops = &matcher->draft->ops;
  for (size_t i = 0; i < matcher->kernels.count; i++) {
    const Kernel *kernel = &matcher->kernels.items[i];
    if (!kernel->event->in_command_buffer || kernel->position == NO_INDEX) continue;
    const Op *was = &ops->list.items[kernel->event->op];
    const Op op = {OP_FROM_HLO, was->program, was->module,
                   matcher->schedule.steps.items[kernel->position].instruction->name};
    kernel->event->op = op_set_add(ops, &op);
    if (kernel->event->op == NO_INDEX) return false;
  }
  return true;
}

static bool match_program(Matcher matcher) {
  const Schedule *schedule = &matcher.schedule;
  bool ok = schedule_init(&matcher.schedule, matcher.module);
  matcher.has_own_kernel = alloc_zeroed(schedule->steps.count, sizeof(bool));
  matcher.borrowers = alloc_zeroed(schedule->twins.keys.count, sizeof(Positions));
  ok = ok && matcher.has_own_kernel && matcher.borrowers && gather_clues(&matcher) &&
       list_kinds(&matcher) && array_reserve(&matcher.candidates, schedule->steps.count) &&
       array_reserve(&matcher.holes, schedule->steps.count);
  if (ok) {
    matcher_place_kernels(&matcher);
    ok = move_to_ops(&matcher);
  }
  for (size_t i = 0; matcher.borrowers && i < schedule->twins.keys.count; i++) {
    array_free(&matcher.borrowers[i]);
  }
  for (size_t kind = 0; kind < STEP_KIND_COUNT; kind++) array_free(&matcher.of_kind[kind]);
  array_free(&matcher.candidates);
  array_free(&matcher.holes);
  free(matcher.borrowers);
  free(matcher.has_own_kernel);
  schedule_free(&matcher.schedule);
  return ok;
}

typedef struct ProgramKernels {
  ProgramId id;
  Kernels kernels;
} ProgramKernels;

typedef ARRAY(ProgramKernels) KernelsByProgram;

// Lists all kernels of each program that has any in a command buffer.
static bool list_kernels(const Draft *draft, KernelsByProgram *programs) {
  const DeviceEvents *events = &draft->device.events;
  IntMap by_id = {0};
  bool ok = true;
  for (size_t i = 0; ok && i < events->count; i++) {
    if (!events->items[i].in_command_buffer) continue;
    const ProgramId id = draft->ops.list.items[events->items[i].op].program;
    if (!id.known || int_map_get(&by_id, id.value) != NO_INDEX) continue;
    ok = int_map_put(&by_id, id.value, (uint32_t)programs->count) &&
         array_push(programs, (ProgramKernels){id});
  }
  for (size_t i = 0; ok && programs->count && i < events->count; i++) {
    const ProgramId id = draft->ops.list.items[events->items[i].op].program;
    const uint32_t index = id.known ? int_map_get(&by_id, id.value) : NO_INDEX;
    if (index == NO_INDEX) continue;
    ok = array_push(&programs->items[index].kernels, (Kernel){&events->items[i], NO_INDEX});
  }
  int_map_free(&by_id);
  return ok;
}

bool command_buffers_attribute(Draft *draft, Error *err) {
  KernelsByProgram programs = {0};
  Matcher matcher = {draft, alloc_zeroed(draft->ops.list.count, sizeof(Clue))};
  bool ok = (matcher.clues && list_kernels(draft, &programs)) || fail_no_memory(err);
  for (size_t i = 0; ok && i < programs.count; i++) {
    matcher.kernels = programs.items[i].kernels;
    ok = interrupt_check(err) &&
         hlo_module_of(draft->device.plane->profile, programs.items[i].id, &matcher.module, err) &&
         (!matcher.module || match_program(matcher) || fail_no_memory(err));
  }
  for (size_t i = 0; i < programs.count; i++) array_free(&programs.items[i].kernels);
  array_free(&programs);
  free(matcher.clues);
  return ok;
}

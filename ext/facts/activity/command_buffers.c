// Finds the ops of kernels that ran in a command buffer (a CUDA or HIP graph), where the profiler
// records only the buffer. Each program's kernels are laid along its schedule in three passes:
//
// 1. Kernels that came with their op, or whose name fits one instruction only, are placed.
// 2. Equal fusions share a kernel. Such a kernel takes the next of them after the kernel before.
// 3. Library kernels, collectives and copies take the instructions of their kind that lie between
//    their placed neighbours, if the numbers agree. If not, they stay ops of their own.
#include "base/interrupt.h"
#include "base/number.h"
#include "facts/activity/draft.h"
#include "facts/activity/schedule.h"
#include "hlo/catalog.h"

typedef enum Role {
  ROLE_MAIN,
  ROLE_PREPARES,  // It belongs with the next main kernel,
  ROLE_FINISHES,  // or with the one before.
} Role;

// What is known of all kernels that start out as one op.
typedef struct Clue {
  bool known;
  uint32_t position;  // Of its op, or of the step that it is named after; or NO_INDEX.
  StepKind kind;
  Role role;
} Clue;

typedef struct Kernel {
  DeviceEvent *event;
  uint32_t position;
} Kernel;

typedef ARRAY(Kernel) Kernels;

typedef struct Matcher {
  Draft *draft;
  Clue *clues;  // By op, as the ops were before any matching.
  Kernels kernels;
  const HloModule *module;
  Schedule schedule;
  bool *has_own_kernel;  // By position.
  Positions *borrowers;  // By twin number: the steps that have no kernel of their own.
} Matcher;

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
  Clue clue = {true, schedule_find_kernel(schedule, kernel->name), STEP_LIBRARY, ROLE_MAIN};
  if (clue.position != NO_INDEX) {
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

static const Clue *clue_of(const Matcher *matcher, const Kernel *kernel) {
  return &matcher->clues[kernel->event->op];
}

static bool gather_clues(Matcher *matcher) {
  const Schedule *schedule = &matcher->schedule;
  for (size_t i = 0; i < matcher->kernels.count; i++) {
    const DeviceEvent *event = matcher->kernels.items[i].event;
    Clue *clue = &matcher->clues[event->op];
    if (clue->known) continue;
    const Op *op = &matcher->draft->ops.list.items[event->op];
    *clue = event->in_command_buffer ? clue_from_kernel(schedule, op) : clue_from_op(matcher, op);
    if (clue->position != NO_INDEX) matcher->has_own_kernel[clue->position] = true;
  }
  for (uint32_t position = 0; position < schedule->steps.count; position++) {
    if (matcher->has_own_kernel[position]) continue;
    Positions *borrowers = &matcher->borrowers[schedule->steps.items[position].twins];
    if (!array_push(borrowers, position)) return false;
  }
  return true;
}

static const Positions *borrowers_of(const Matcher *matcher, uint32_t position) {
  return &matcher->borrowers[matcher->schedule.steps.items[position].twins];
}

static void place_certain_kernels(Matcher *matcher) {
  for (size_t i = 0; i < matcher->kernels.count; i++) {
    Kernel *kernel = &matcher->kernels.items[i];
    const uint32_t position = clue_of(matcher, kernel)->position;
    const bool shared = position != NO_INDEX && kernel->event->in_command_buffer &&
                        borrowers_of(matcher, position)->count;
    kernel->position = shared ? NO_INDEX : position;
  }
}

// The positions [start, end).
typedef struct Stretch {
  uint32_t start;
  uint32_t end;
} Stretch;

// What runs between two kernels: one stretch, and a second if the way leads round a loop.
typedef struct Way {
  Stretch parts[2];
} Way;

// Either position may be NO_INDEX, for the start or the end of the capture.
static Way way_between(const Schedule *schedule, uint32_t from, uint32_t to) {
  enum { MAX_LOOP_DEPTH = 64 };
  if (to == NO_INDEX) to = (uint32_t)schedule->steps.count;
  if (from == NO_INDEX || from < to) return (Way){{{from + 1, to}}};
  const Loop *loop = &schedule->loops.items[schedule->steps.items[from].loop];
  for (int depth = 0; loop->start > to; depth++) {
    loop = &schedule->loops.items[depth < MAX_LOOP_DEPTH ? loop->outer : 0];
  }
  return (Way){{{from + 1, loop->end}, {loop->start, to}}};
}

// The first step on the way that the kernel named after step `owner` can stand for.
static uint32_t first_twin(const Matcher *matcher, uint32_t owner, Way way) {
  const Positions *borrowers = borrowers_of(matcher, owner);
  for (const Stretch *part = way.parts; part < way.parts + COUNT_OF(way.parts); part++) {
    const size_t at = positions_before(borrowers, part->start);
    uint32_t first = at < borrowers->count ? borrowers->items[at] : NO_INDEX;
    if (owner >= part->start && owner < first) first = owner;
    if (first < part->end) return first;
  }
  return NO_INDEX;
}

static uint32_t choose_twin(const Matcher *matcher, uint32_t owner, uint32_t from, uint32_t to) {
  const Schedule *schedule = &matcher->schedule;
  uint32_t twin = first_twin(matcher, owner, way_between(schedule, from, to));
  if (twin == NO_INDEX && from != NO_INDEX) {  // Then it is another turn of the loop.
    Way turn = way_between(schedule, from, from);
    turn.parts[1].end++;
    twin = first_twin(matcher, owner, turn);
  }
  return twin == NO_INDEX ? owner : twin;
}

// The index of the next placed kernel from `start` on, or the number of kernels.
static size_t next_placed(const Kernels *kernels, size_t start) {
  while (start < kernels->count && kernels->items[start].position == NO_INDEX) start++;
  return start;
}

static uint32_t position_at(const Kernels *kernels, size_t index) {
  return index < kernels->count ? kernels->items[index].position : NO_INDEX;
}

static void place_shared_kernels(Matcher *matcher) {
  Kernels *kernels = &matcher->kernels;
  uint32_t from = NO_INDEX;
  size_t ahead = 0;
  for (size_t i = 0; i < kernels->count; i++) {
    Kernel *kernel = &kernels->items[i];
    const uint32_t owner = clue_of(matcher, kernel)->position;
    if (owner == NO_INDEX) continue;
    if (kernel->position == NO_INDEX) {
      if (ahead <= i) ahead = next_placed(kernels, i);
      kernel->position = choose_twin(matcher, owner, from, position_at(kernels, ahead));
    }
    from = kernel->position;
  }
}

// The steps of one kind along a way.
typedef struct Candidates {
  const Positions *all;
  size_t first[2];
  size_t count[2];
} Candidates;

static Candidates candidates_on(const Positions *all, Way way) {
  Candidates candidates = {all};
  for (size_t part = 0; part < COUNT_OF(way.parts); part++) {
    const size_t first = positions_before(all, way.parts[part].start);
    const size_t end = positions_before(all, way.parts[part].end);
    candidates.first[part] = first;
    candidates.count[part] = end > first ? end - first : 0;
  }
  return candidates;
}

static uint32_t candidate_at(const Candidates *candidates, size_t index) {
  const size_t part = index >= candidates->count[0];
  return candidates->all->items[candidates->first[part] + index - part * candidates->count[0]];
}

// Places the kernels of one kind among the unplaced [first, end), which ran along `way`.
static void place_gap(const Matcher *matcher, Kernel *first, const Kernel *end, Way way,
                      StepKind kind) {
  size_t mains = 0;
  for (const Kernel *kernel = first; kernel < end; kernel++) {
    const Clue *clue = clue_of(matcher, kernel);
    mains += clue->kind == kind && clue->role == ROLE_MAIN;
  }
  if (!mains) return;
  const Candidates candidates = candidates_on(&matcher->schedule.of_kind[kind], way);
  const size_t steps = candidates.count[0] + candidates.count[1];
  // A fusion may run as a plain copy, so spare copies do not all belong to the one copy step.
  if (steps != mains && (steps != 1 || kind == STEP_COPY)) return;

  size_t done = 0;
  for (Kernel *kernel = first; kernel < end; kernel++) {
    const Clue *clue = clue_of(matcher, kernel);
    if (clue->kind != kind) continue;
    const size_t index = clue->role == ROLE_FINISHES && done ? done - 1 : done;
    kernel->position = candidate_at(&candidates, index < steps ? index : steps - 1);
    done += clue->role == ROLE_MAIN;
  }
}

static void place_unnamed_kernels(Matcher *matcher) {
  Kernels *kernels = &matcher->kernels;
  uint32_t from = NO_INDEX;
  for (size_t start = 0; start < kernels->count;) {
    const size_t end = next_placed(kernels, start);
    const uint32_t to = position_at(kernels, end);
    const Way way = way_between(&matcher->schedule, from, to);
    for (int kind = STEP_LIBRARY; start < end && kind < STEP_KIND_COUNT; kind++) {
      place_gap(matcher, kernels->items + start, kernels->items + end, way, (StepKind)kind);
    }
    from = to;
    start = end + 1;
  }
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
  ok = ok && matcher.has_own_kernel && matcher.borrowers && gather_clues(&matcher);
  if (ok) {
    place_certain_kernels(&matcher);
    place_shared_kernels(&matcher);
    place_unnamed_kernels(&matcher);
    ok = move_to_ops(&matcher);
  }
  for (size_t i = 0; matcher.borrowers && i < schedule->twins.keys.count; i++) {
    array_free(&matcher.borrowers[i]);
  }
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

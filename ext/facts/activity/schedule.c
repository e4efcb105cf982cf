#include "facts/activity/schedule.h"

#include "hlo/describe.h"
#include "hlo/fusion.h"

enum { NO_STEP = STEP_KIND_COUNT };

static Text call_target(const HloInstruction *instruction) {
  return text_from(instruction->proto->custom_call_target);
}

static int step_kind(const HloInstruction *instruction) {
  switch (instruction->opcode) {
    case HLO_FUSION:
    case HLO_SORT:
    case HLO_RNG_STATE:
    case HLO_SELECT_AND_SCATTER:
      return STEP_GENERATED;
    case HLO_CUSTOM_CALL:
      return text_is(call_target(instruction), "AllocateBuffer") ? NO_STEP : STEP_LIBRARY;
    case HLO_CHOLESKY:
    case HLO_FFT:
    case HLO_TRIANGULAR_SOLVE:
      return STEP_LIBRARY;
    case HLO_ALL_GATHER:
    case HLO_ALL_REDUCE:
    case HLO_ALL_TO_ALL:
    case HLO_COLLECTIVE_BROADCAST:
    case HLO_COLLECTIVE_PERMUTE:
    case HLO_REDUCE_SCATTER:
      return STEP_COLLECTIVE;
    case HLO_COPY:
    case HLO_COPY_START:
      return STEP_COPY;
    default:
      return NO_STEP;
  }
}

// A fusion that cuDNN or a GEMM library runs has that library's kernel names.
static bool is_library_fusion(const HloInstruction *instruction) {
  const Text config = hlo_backend_config(instruction);
  return text_contains(config, "__cudnn$fusion") || text_contains(config, "address_computation");
}

static bool only_moves_data(const HloInstruction *instruction) {
  const HloComputation *body = hlo_callee(instruction, 0);
  if (instruction->opcode != HLO_FUSION || !body || body->caller != instruction) return false;
  const HloInstruction *move = hlo_before_bitcasts(body->root);
  const bool is_update = move->opcode == HLO_DYNAMIC_UPDATE_SLICE;
  return (is_update || move->opcode == HLO_DYNAMIC_SLICE || move->opcode == HLO_SLICE ||
          move->opcode == HLO_COPY) &&
         hlo_before_bitcasts(hlo_operand(move, is_update ? 1 : 0))->opcode == HLO_PARAMETER;
}

static void print_kernel_name(Buffer *out, Text instruction_name) {
  for (size_t i = 0; i < instruction_name.size; i++) {
    const char c = instruction_name.data[i];
    buffer_add_char(out, c == '.' || c == '-' ? '_' : c);
  }
}

// XLA compiles equal fusions once. Their operations and shapes tell them apart well enough, since
// a fusion whose own kernel shows up is never taken for a twin.
static uint32_t twins_of(Schedule *schedule, const Step *step, Buffer *key) {
  const HloInstruction *instruction = step->instruction;
  const HloComputation *body = hlo_callee(instruction, 0);
  buffer_clear(key);
  // Of two equal moves, XLA may make one an asynchronous copy and give the other a kernel.
  const HloInstruction *caller = instruction->computation->caller;
  if (step->may_copy && caller && caller->opcode == HLO_ASYNC_START) buffer_add_char(key, '&');
  if (instruction->opcode == HLO_FUSION && body && body->caller == instruction) {
    for (size_t i = 0; i < body->instruction_count; i++) {
      if (body->instructions[i].opcode == HLO_PARAMETER) continue;
      buffer_add(key, body->instructions[i].opcode_name);
      hlo_print_shape(key, body->instructions[i].shape, true);
    }
  } else {
    buffer_add(key, instruction->name);
  }
  return key->failed ? NO_INDEX : interner_add(&schedule->twins, buffer_text(key));
}

static bool add_step(Schedule *schedule, Step step, Buffer *scratch) {
  const uint32_t position = (uint32_t)schedule->steps.count;
  schedule->position_of_instruction[step.instruction->index] = position;

  buffer_clear(scratch);
  print_kernel_name(scratch, step.instruction->name);
  const uint32_t name =
      scratch->failed ? NO_INDEX : interner_add(&schedule->kernel_names, buffer_text(scratch));
  if (name == NO_INDEX) return false;
  if (name == schedule->position_of_name.count &&
      !array_push(&schedule->position_of_name, position)) {
    return false;
  }
  step.twins = twins_of(schedule, &step, scratch);
  return step.twins != NO_INDEX && array_push(&schedule->steps, step);
}

// A computation that is being listed.
typedef struct Visit {
  const HloComputation *computation;
  uint32_t next;
  uint32_t loop;
  uint32_t branch;
} Visit;

typedef struct Flattener {
  Schedule *schedule;
  ARRAY(Visit) stack;
  bool *visited;  // By computation: a shared one is listed once, or the list could explode.
  Buffer scratch;
} Flattener;

static const HloInstruction *next_instruction(Visit *visit) {
  const HloComputation *computation = visit->computation;
  if (computation->schedule) {
    return visit->next < computation->schedule_count ? computation->schedule[visit->next++] : NULL;
  }
  return visit->next < computation->instruction_count ? &computation->instructions[visit->next++]
                                                      : NULL;
}

// The last callee goes on top of the stack and so comes first, as a loop's condition does.
static bool enter(Flattener *flattener, const HloInstruction *instruction, uint32_t loop,
                  uint32_t outer) {
  Schedule *schedule = flattener->schedule;
  if (instruction->opcode == HLO_WHILE) {
    const uint32_t start = (uint32_t)schedule->steps.count;
    if (!array_push(&schedule->loops, (Loop){start, start, loop})) return false;
    loop = (uint32_t)schedule->loops.count - 1;
  }
  for (size_t i = 0; i < instruction->callee_count; i++) {
    const HloComputation *callee = instruction->callees[i];
    if (flattener->visited[callee->index]) continue;
    flattener->visited[callee->index] = true;
    uint32_t branch = outer;
    if (instruction->opcode == HLO_CONDITIONAL) {
      branch = (uint32_t)schedule->branches.count;
      if (!array_push(&schedule->branches, (Branch){instruction, outer, loop})) return false;
    }
    if (!array_push(&flattener->stack, (Visit){callee, 0, loop, branch})) return false;
  }
  return true;
}

static bool visit_next(Flattener *flattener) {
  Schedule *schedule = flattener->schedule;
  const uint32_t loop = array_last(&flattener->stack)->loop;
  const uint32_t branch = array_last(&flattener->stack)->branch;
  const HloInstruction *instruction = next_instruction(array_last(&flattener->stack));
  if (!instruction) {
    schedule->loops.items[loop].end = (uint32_t)schedule->steps.count;
    flattener->stack.count--;
    return true;
  }
  const HloInstruction *payload =
      instruction->opcode == HLO_ASYNC_START ? hlo_async_payload(instruction) : instruction;
  if (payload != instruction) {
    if (flattener->visited[payload->computation->index]) return true;
    flattener->visited[payload->computation->index] = true;
  }
  const HloOpcode opcode = payload->opcode;
  if (opcode == HLO_WHILE || opcode == HLO_CALL || opcode == HLO_CONDITIONAL) {
    return enter(flattener, payload, loop, branch);
  }
  int kind = step_kind(payload);
  // XLA names the kernels and tags of other asynchronous work after the instruction inside.
  if (kind != STEP_COLLECTIVE) instruction = payload;
  if (kind == STEP_GENERATED && is_library_fusion(instruction)) kind = STEP_LIBRARY;
  if (kind == NO_STEP) return true;
  const Step step = {.instruction = instruction,
                     .kind = (StepKind)kind,
                     .is_gemm = text_starts_with(call_target(instruction), "__cublas$"),
                     .may_copy = kind == STEP_GENERATED && only_moves_data(instruction),
                     .loop = loop,
                     .branch = branch};
  return add_step(schedule, step, &flattener->scratch);
}

bool schedule_init(Schedule *schedule, const HloModule *module) {
  Flattener flattener = {schedule,
                         .visited = alloc_zeroed(module->computation_count, sizeof(bool))};
  schedule->position_of_instruction = alloc_zeroed(module->instruction_count, sizeof(uint32_t));
  bool ok = flattener.visited && schedule->position_of_instruction &&
            array_push(&schedule->loops, (Loop){0}) &&
            array_push(&schedule->branches, (Branch){0}) &&
            array_push(&flattener.stack, (Visit){module->entry});
  for (size_t i = 0; ok && i < module->instruction_count; i++) {
    schedule->position_of_instruction[i] = NO_INDEX;
  }
  while (ok && flattener.stack.count) ok = visit_next(&flattener);
  array_free(&flattener.stack);
  free(flattener.visited);
  buffer_free(&flattener.scratch);
  return ok;
}

void schedule_free(Schedule *schedule) {
  array_free(&schedule->steps);
  array_free(&schedule->loops);
  array_free(&schedule->branches);
  free(schedule->position_of_instruction);
  interner_free(&schedule->kernel_names);
  array_free(&schedule->position_of_name);
  interner_free(&schedule->twins);
}

static uint32_t find_name(const Schedule *schedule, Text name) {
  const uint32_t index = interner_find(&schedule->kernel_names, name);
  return index == NO_INDEX ? NO_INDEX : schedule->position_of_name.items[index];
}

uint32_t schedule_find_kernel(const Schedule *schedule, Text kernel_name) {
  Text name = kernel_name;
  if (text_ends_with(name, ".kd")) name.size -= strlen(".kd");  // AMD's suffix.
  const uint32_t exact = find_name(schedule, name);
  if (exact != NO_INDEX) return exact;

  // The further kernels of one instruction end in "_1" or "__1".
  const size_t last = text_find_last_char(name, '_');
  uint64_t number = 0;
  if (last == NOT_FOUND || !text_to_uint(text_skip(name, last + 1), &number)) return NO_INDEX;
  name.size = last;
  name.size -= text_ends_with(name, "_");
  return find_name(schedule, name);
}

size_t positions_before(const Positions *positions, uint32_t position) {
  size_t low = 0;
  for (size_t high = positions->count; low < high;) {
    const size_t middle = low + (high - low) / 2;
    if (positions->items[middle] < position) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low;
}

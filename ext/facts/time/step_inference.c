#include "facts/time/step_inference.h"

typedef struct ProgramTime {
  size_t executions;
  int64_t busy_ps;
} ProgramTime;

// A program that ran once, such as the one that initialises a model, gives way to one that repeats
// unless that is negligible.
static double weight(const ProgramTime *program) {
  if (program->executions == 0) return -INFINITY;
  return (double)program->busy_ps * (program->executions > 1 ? 10 : 1);
}

static bool find_main_program(const Executions *executions, uint32_t *main_program) {
  size_t count = 0;
  for (size_t i = 0; i < executions->count; i++) {
    if (executions->items[i].program >= count) count = executions->items[i].program + 1;
  }
  ProgramTime *programs = alloc_zeroed(count, sizeof *programs);
  if (!programs) return false;
  for (size_t i = 0; i < executions->count; i++) {
    programs[executions->items[i].program].executions++;
    programs[executions->items[i].program].busy_ps += executions->items[i].busy_ps;
  }
  *main_program = 0;
  for (uint32_t i = 1; i < count; i++) {
    if (weight(&programs[i]) > weight(&programs[*main_program])) *main_program = i;
  }
  free(programs);
  return true;
}

typedef ARRAY(size_t) Positions;

// Whether one and the same other program runs at this distance from each main execution.
static bool always_at(const Executions *executions, const Positions *mains, ptrdiff_t distance) {
  const Execution *items = executions->items;
  for (size_t i = 0; i < mains->count; i++) {
    const size_t at = mains->items[i] + (size_t)distance;
    if (at >= executions->count || items[at].program == items[mains->items[i]].program ||
        items[at].program != items[mains->items[0] + (size_t)distance].program) {
      return false;
    }
  }
  return mains->count > 1;
}

// The length of the sequence that always comes before (-1) or after (+1) the main program.
static size_t escort_length(const Executions *executions, const Positions *mains, int direction) {
  ptrdiff_t length = 0;
  while (always_at(executions, mains, direction * (length + 1))) length++;
  return (size_t)length;
}

static bool cut_steps(const Executions *executions, const Positions *mains, StepList *out) {
  const Execution *items = executions->items;
  const size_t before = escort_length(executions, mains, -1);
  const size_t after = escort_length(executions, mains, +1);
  for (size_t i = 0; i < mains->count; i++) {
    const size_t at = mains->items[i];
    DeviceStep step = {.number = (int64_t)i,
                       .name = items[at].module,
                       .inferred = true,
                       .start_ps = items[at - before].host_start_ps,
                       .device_start_ps = items[at - before].start_ps};
    step_extend(&step, max_int(items[at].end_ps, items[at + after].end_ps));
    if (!array_push(out, step)) return false;
  }
  return true;
}

bool infer_work(const Executions *executions, StepList *out, Error *err) {
  uint32_t main_program = 0;
  Positions mains = {0};
  bool ok = find_main_program(executions, &main_program);
  for (size_t i = 0; ok && i < executions->count; i++) {
    if (executions->items[i].program == main_program) ok = array_push(&mains, i);
  }
  ok = ok && cut_steps(executions, &mains, out);
  array_free(&mains);
  return ok || fail_no_memory(err);
}

bool infer_steps(const Executions *executions, StepList *out, Error *err) {
  if (!infer_work(executions, out, err)) return false;
  steps_sort(out);
  for (size_t i = 1; i < out->count; i++) {
    out->items[i - 1].duration_ps =
        out->items[i].device_start_ps - out->items[i - 1].device_start_ps;
  }
  return true;
}

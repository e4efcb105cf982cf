// Lays the kernels of a program along its schedule, in three passes:
//
// 1. Kernels that came with their op, or whose name fits one instruction only, are placed.
// 2. Equal fusions share a kernel. Such a kernel takes the next of them after the kernel before.
// 3. Library kernels, collectives and copies take the instructions of their kind that lie between
//    their placed neighbours, if the numbers agree. If not, they stay ops of their own.
#include "facts/activity/matcher.h"

#include "base/number.h"

static const Clue *clue_of(const Matcher *matcher, const Kernel *kernel) {
  return &matcher->clues[kernel->event->op];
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

// The kernels of one kind among [first, end), which lie between two placed ones.
typedef struct Gap {
  Kernel *first;
  Kernel *end;
  StepKind kind;
} Gap;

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

static size_t candidate_count(const Candidates *candidates) {
  return candidates->count[0] + candidates->count[1];
}

static uint32_t candidate_at(const Candidates *candidates, size_t index) {
  const size_t part = index >= candidates->count[0];
  return candidates->all->items[candidates->first[part] + index - part * candidates->count[0]];
}

// Whether a main kernel begins the next step, where some steps must have several: a GEMM has one,
// and another library call runs until its first kernel recurs or a GEMM is due.
static bool begins_step(const Step *current, const Step *next, const Clue *first,
                        const Clue *kernel) {
  return current->is_gemm || kernel == first || (next->is_gemm && kernel->is_gemm);
}

// Gives each step its main kernels, in order. False if they do not come out even.
static bool deal_main_kernels(const Matcher *matcher, Gap gap, const Candidates *candidates,
                              bool one_each) {
  const Step *steps = matcher->schedule.steps.items;
  const size_t last = candidate_count(candidates) - 1;
  const Clue *first = NULL;
  size_t index = 0;
  for (Kernel *kernel = gap.first; kernel < gap.end; kernel++) {
    const Clue *clue = clue_of(matcher, kernel);
    if (clue->kind != gap.kind || clue->role != ROLE_MAIN) continue;
    const Step *current = &steps[candidate_at(candidates, index)];
    const Step *next = index < last ? &steps[candidate_at(candidates, index + 1)] : NULL;
    if (first && next && (one_each || begins_step(current, next, first, clue))) {
      index++;
      first = NULL;
    } else if (first && last && (current->is_gemm || clue == first)) {
      return false;
    }
    if (!first) first = clue;
    kernel->position = candidate_at(candidates, index);
  }
  return index == last;
}

static void place_helper_kernels(const Matcher *matcher, Gap gap) {
  uint32_t before = NO_INDEX;
  for (Kernel *kernel = gap.first; kernel < gap.end; kernel++) {
    const Clue *clue = clue_of(matcher, kernel);
    if (clue->kind != gap.kind) continue;
    if (clue->role == ROLE_MAIN) before = kernel->position;
    kernel->position = before;
  }
  uint32_t after = NO_INDEX;
  for (Kernel *kernel = gap.end; kernel > gap.first;) {
    kernel--;
    const Clue *clue = clue_of(matcher, kernel);
    if (clue->kind != gap.kind) continue;
    if (clue->role == ROLE_MAIN) after = kernel->position;
    if (clue->role == ROLE_PREPARES && after != NO_INDEX) kernel->position = after;
  }
}

static void place_gap(const Matcher *matcher, Gap gap, Way way) {
  size_t mains = 0;
  for (const Kernel *kernel = gap.first; kernel < gap.end; kernel++) {
    const Clue *clue = clue_of(matcher, kernel);
    mains += clue->kind == gap.kind && clue->role == ROLE_MAIN;
  }
  const Candidates candidates = candidates_on(&matcher->of_kind[gap.kind], way);
  const size_t steps = candidate_count(&candidates);
  // A fusion may run as a plain copy, so spare copies need not belong to any copy step.
  if (!steps || mains < steps || (mains > steps && gap.kind == STEP_COPY)) return;
  if (deal_main_kernels(matcher, gap, &candidates, mains == steps)) {
    place_helper_kernels(matcher, gap);
    return;
  }
  for (Kernel *kernel = gap.first; kernel < gap.end; kernel++) {
    if (clue_of(matcher, kernel)->kind == gap.kind) kernel->position = NO_INDEX;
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
      place_gap(matcher, (Gap){kernels->items + start, kernels->items + end, (StepKind)kind}, way);
    }
    from = to;
    start = end + 1;
  }
}

void matcher_place_kernels(Matcher *matcher) {
  place_certain_kernels(matcher);
  place_shared_kernels(matcher);
  place_unnamed_kernels(matcher);
}

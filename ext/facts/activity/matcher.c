// Lays the kernels of a program along its schedule, in three passes:
//
// 1. Kernels that came with their op, or whose name fits one instruction only, are placed.
// 2. Equal fusions share a kernel. Such a kernel takes the next of them after the kernel before.
// 3. Library kernels, collectives and copies take the instructions of their kind that lie between
//    their placed neighbours, if the numbers agree. If not, they stay ops of their own.
//
// Passes 2 and 3 need the kernels in the order of the schedule, which parallel_graphs.c restores.
#include "facts/activity/matcher.h"

#include "base/number.h"

// How many steps of branches that were not taken a search passes before it gives up.
enum { MAX_SKIPPED = 1024 };

static const Positions *borrowers_of(const Matcher *matcher, uint32_t position) {
  return &matcher->borrowers[matcher->schedule.steps.items[position].twins];
}

uint32_t matcher_certain_position(const Matcher *matcher, const Kernel *kernel) {
  const uint32_t position = clue_of(matcher, kernel)->position;
  const bool shared = position != NO_INDEX && kernel->event->in_command_buffer &&
                      borrowers_of(matcher, position)->count;
  return shared ? NO_INDEX : position;
}

static void place_certain_kernels(Matcher *matcher) {
  for (size_t i = 0; i < matcher->kernels.count; i++) {
    Kernel *kernel = &matcher->kernels.items[i];
    kernel->position = matcher_certain_position(matcher, kernel);
    if (kernel->position == NO_INDEX) continue;
    const Step *step = &matcher->schedule.steps.items[kernel->position];
    Branch *branch = &matcher->schedule.branches.items[step->branch];
    branch->shows_itself |= step->loop == branch->loop;
  }
}

// The first step from `start` on that the kernel named after step `owner` can stand for.
static uint32_t next_twin(const Matcher *matcher, uint32_t owner, uint32_t start) {
  const Positions *borrowers = borrowers_of(matcher, owner);
  const size_t at = positions_before(borrowers, start);
  const uint32_t first = at < borrowers->count ? borrowers->items[at] : NO_INDEX;
  return owner >= start && owner < first ? owner : first;
}

// False if no twin lies on the way. Else the first, or NO_INDEX if an unknown branch decides.
static bool find_twin(const Matcher *matcher, uint32_t owner, Way way, uint32_t *twin) {
  const Step *steps = matcher->schedule.steps.items;
  uint32_t open = NO_INDEX;
  size_t passed = 0;
  *twin = NO_INDEX;
  for (size_t part = 0; part < COUNT_OF(way.parts); part++) {
    for (uint32_t at = next_twin(matcher, owner, way.parts[part].start); at < way.parts[part].end;
         at = next_twin(matcher, owner, at + 1)) {
      if (passed++ > MAX_SKIPPED) return true;
      const Odds odds = way_odds(&matcher->schedule, &way, part, at);
      if (odds == ODDS_SKIPPED) continue;
      if (open != NO_INDEX) {
        if (steps[at].branch != steps[open].branch) return true;
      } else if (odds == ODDS_OPEN) {
        open = at;
      } else {
        *twin = at;
        return true;
      }
    }
  }
  *twin = open;
  return open != NO_INDEX;
}

static uint32_t choose_twin(const Matcher *matcher, uint32_t owner, uint32_t from, uint32_t to) {
  const Schedule *schedule = &matcher->schedule;
  uint32_t twin = NO_INDEX;
  const bool found =
      find_twin(matcher, owner, way_between(schedule, from, to), &twin) ||
      (from != NO_INDEX && find_twin(matcher, owner, way_round(schedule, from), &twin));
  return found ? twin : owner;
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
  bool lost = false;  // Until the next certain kernel.
  for (size_t i = 0; i < kernels->count; i++) {
    Kernel *kernel = &kernels->items[i];
    const uint32_t owner = clue_of(matcher, kernel)->position;
    if (owner == NO_INDEX) continue;
    if (kernel->position == NO_INDEX && !lost && kernel->order != ORDER_UNKNOWN) {
      if (ahead <= i) ahead = next_placed(kernels, i);
      kernel->position = choose_twin(matcher, owner, from, position_at(kernels, ahead));
    }
    from = kernel->position;
    lost = from == NO_INDEX || kernel->order == ORDER_UNKNOWN;
  }
}

// Whether a main kernel begins the next step, where some steps must have several: a GEMM has one,
// and another library call runs until its first kernel recurs or a GEMM is due.
static bool begins_step(const Step *current, const Step *next, const Clue *first,
                        const Clue *kernel) {
  return current->is_gemm || kernel == first || (next->is_gemm && kernel->is_gemm);
}

// Gives each step its main kernels, in order. False if they do not come out even.
static bool deal_main_kernels(const Matcher *matcher, Gap gap, bool one_each) {
  const uint32_t *candidates = matcher->candidates.items;
  const Step *steps = matcher->schedule.steps.items;
  const size_t last = matcher->candidates.count - 1;
  const Clue *first = NULL;
  size_t index = 0;
  for (Kernel *kernel = gap.first; kernel < gap.end; kernel++) {
    const Clue *clue = clue_of(matcher, kernel);
    if (clue->kind != gap.kind || clue->role != ROLE_MAIN) continue;
    const Step *current = &steps[candidates[index]];
    const Step *next = index < last ? &steps[candidates[index + 1]] : NULL;
    if (first && next && (one_each || begins_step(current, next, first, clue))) {
      index++;
      first = NULL;
    } else if (first && last && (current->is_gemm || clue == first)) {
      return false;
    }
    if (!first) first = clue;
    kernel->position = candidates[index];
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

static size_t count_main_kernels(const Matcher *matcher, Gap gap) {
  size_t mains = 0;
  for (const Kernel *kernel = gap.first; kernel < gap.end; kernel++) {
    const Clue *clue = clue_of(matcher, kernel);
    mains += clue->kind == gap.kind && clue->role == ROLE_MAIN;
  }
  return mains;
}

bool matcher_deal(const Matcher *matcher, Gap gap) {
  const size_t mains = count_main_kernels(matcher, gap);
  const size_t steps = matcher->candidates.count;
  // A fusion may run as a plain copy, so spare copies need not belong to any copy step.
  if (!steps || mains < steps || (mains > steps && gap.kind == STEP_COPY)) return false;
  if (deal_main_kernels(matcher, gap, mains == steps)) {
    place_helper_kernels(matcher, gap);
    return true;
  }
  for (Kernel *kernel = gap.first; kernel < gap.end; kernel++) {
    if (clue_of(matcher, kernel)->kind == gap.kind) kernel->position = NO_INDEX;
  }
  return false;
}

// The steps of a gap's kind that ran on the way. False if unknown branches leave a choice.
static bool list_candidates(Matcher *matcher, Gap gap, const Way *way) {
  const Positions *all = &matcher->of_kind[gap.kind];
  const Step *steps = matcher->schedule.steps.items;
  Positions *candidates = &matcher->candidates;
  const size_t kernels = (size_t)(gap.end - gap.first);
  size_t skipped = 0;
  bool open = false;
  bool one_branch = true;
  candidates->count = 0;
  for (size_t part = 0; part < COUNT_OF(way->parts); part++) {
    for (size_t i = positions_before(all, way->parts[part].start);
         i < all->count && all->items[i] < way->parts[part].end; i++) {
      const Odds odds = way_odds(&matcher->schedule, way, part, all->items[i]);
      if (candidates->count > kernels || skipped > MAX_SKIPPED) return false;
      skipped += odds == ODDS_SKIPPED;
      if (odds == ODDS_SKIPPED) continue;
      candidates->items[candidates->count++] = all->items[i];
      open |= odds == ODDS_OPEN;
      one_branch &= steps[all->items[i]].branch == steps[candidates->items[0]].branch;
    }
  }
  return !open || one_branch;
}

// Whether the kernels [start, end) and their two neighbours are in the order of the schedule.
static bool is_ordered(const Kernels *kernels, size_t start, size_t end) {
  for (size_t i = start ? start - 1 : 0; i <= end && i < kernels->count; i++) {
    if (kernels->items[i].order == ORDER_UNKNOWN) return false;
  }
  return true;
}

static void place_between(Matcher *matcher, size_t start, size_t end, uint32_t from, uint32_t to) {
  const Kernels *kernels = &matcher->kernels;
  if (start == end || !is_ordered(kernels, start, end)) return;
  const Way way = way_between(&matcher->schedule, from, to);
  for (StepKind kind = STEP_LIBRARY; kind < STEP_KIND_COUNT; kind++) {
    const Gap gap = {kernels->items + start, kernels->items + end, kind};
    if (list_candidates(matcher, gap, &way)) matcher_deal(matcher, gap);
  }
}

// Whether the program is one graph of unnamed kernels, whose runs only the launches tell apart.
static bool is_one_unnamed_graph(const Matcher *matcher) {
  if (matcher->schedule.loops.count > 1 || matcher->schedule.branches.count > 1) return false;
  for (size_t i = 0; i < matcher->kernels.count; i++) {
    const Kernel *kernel = &matcher->kernels.items[i];
    if (!kernel->event->in_command_buffer || kernel->position != NO_INDEX) return false;
  }
  return true;
}

static void place_each_launch(Matcher *matcher) {
  const Kernels *kernels = &matcher->kernels;
  for (size_t start = 0, end = 0; start < kernels->count; start = end) {
    const int64_t launch = kernels->items[start].event->run_id;
    while (end < kernels->count && kernels->items[end].event->run_id == launch) end++;
    place_between(matcher, start, end, NO_INDEX, NO_INDEX);
  }
}

static void place_unnamed_kernels(Matcher *matcher) {
  Kernels *kernels = &matcher->kernels;
  uint32_t from = NO_INDEX;
  for (size_t start = 0; start < kernels->count;) {
    const size_t end = next_placed(kernels, start);
    const uint32_t to = position_at(kernels, end);
    place_between(matcher, start, end, from, to);
    from = to;
    start = end + 1;
  }
}

void matcher_place_kernels(Matcher *matcher) {
  place_certain_kernels(matcher);
  parallel_graphs_sort(matcher);
  place_shared_kernels(matcher);
  parallel_graphs_place(matcher);
  if (is_one_unnamed_graph(matcher)) {
    place_each_launch(matcher);
  } else {
    place_unnamed_kernels(matcher);
  }
}

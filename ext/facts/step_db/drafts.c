#include "facts/step_db/drafts.h"

#include "base/interrupt.h"
#include "base/number.h"
#include "base/parallel.h"

Draft *drafts_get(Drafts *drafts, int64_t group) {
  const uint32_t index = int_map_get(&drafts->by_group, (uint64_t)group);
  if (index != NO_INDEX) return &drafts->list.items[index];
  if (!array_reserve(&drafts->list, 1) ||
      !int_map_put(&drafts->by_group, (uint64_t)group, (uint32_t)drafts->list.count)) {
    return NULL;
  }
  drafts->list.items[drafts->list.count++] = (Draft){.group = group};
  return array_last(&drafts->list);
}

const Draft *drafts_find(const Drafts *drafts, int64_t group) {
  const uint32_t index = int_map_get(&drafts->by_group, (uint64_t)group);
  return index == NO_INDEX ? NULL : &drafts->list.items[index];
}

bool draft_add_work(Draft *draft, StepActivity activity, int64_t start_ps, int64_t duration_ps) {
  const int64_t end_ps = start_ps + duration_ps;
  if (draft->edges.count) {
    // Most host events lie inside the one before them, and need no edges of their own.
    Edge *end = array_last(&draft->edges);
    if (end->activity == activity && end[-1].time_ps <= start_ps && start_ps < end->time_ps) {
      end->time_ps = max_int(end->time_ps, end_ps);
      return true;
    }
  }
  if (!array_reserve(&draft->edges, 2)) return false;
  draft->edges.items[draft->edges.count++] = (Edge){start_ps, activity, true};
  draft->edges.items[draft->edges.count++] = (Edge){end_ps, activity, false};
  return true;
}

// At one instant: ends before starts, and among those the higher activity first.
static int by_time(const void *left, const void *right) {
  const Edge *a = left;
  const Edge *b = right;
  if (a->time_ps != b->time_ps) return COMPARE(a->time_ps, b->time_ps);
  if (a->is_start != b->is_start) return COMPARE(a->is_start, b->is_start);
  return COMPARE(b->activity, a->activity);
}

typedef struct Sweep {
  int64_t open[STEP_ACTIVITIES];
  StepActivity current;
} Sweep;

// XProf's quirk: an event of no duration ends before it starts, so its activity stays current
// until another event of that activity ends, or one of a higher activity does.
static void sweep_past(Sweep *sweep, const Edge *edge) {
  sweep->open[edge->activity] += edge->is_start ? 1 : -1;
  if (edge->is_start) {
    if (edge->activity > sweep->current) sweep->current = edge->activity;
  } else if (edge->activity == sweep->current && sweep->open[edge->activity] == 0) {
    while (sweep->current != STEP_UNKNOWN && sweep->open[sweep->current] <= 0) sweep->current--;
  }
}

static bool is_compute(StepActivity activity) {
  return activity == STEP_HOST_COMPUTE || activity >= STEP_COMPUTE_32;
}

static Step share_out(Draft *draft) {
  Step step = {.group = draft->group,
               .position = NO_INDEX,
               .name = draft->name,
               .start_ps = draft->marker.start_ps,
               .duration_ps = draft->marker.duration_ps};
  step.activity_ps[STEP_UNKNOWN] = step.duration_ps;
  array_sort(&draft->edges, by_time);

  Sweep sweep = {0};
  for (size_t i = 0; i + 1 < draft->edges.count; i++) {
    const int64_t from = draft->edges.items[i].time_ps;
    const int64_t to = draft->edges.items[i + 1].time_ps;
    sweep_past(&sweep, &draft->edges.items[i]);
    const int64_t inside =
        max_int(0, min_int(to, step.start_ps + step.duration_ps) - max_int(from, step.start_ps));
    step.activity_ps[sweep.current] += inside;
    step.activity_ps[STEP_UNKNOWN] -= inside;
    if (sweep.current == STEP_COMPUTE_16) step.all_16bit_ps += to - from;
    if (sweep.current == STEP_COMPUTE_32) step.all_32bit_ps += to - from;
    if (is_compute(sweep.current) && step.duration_ps) step.position = 0;  // Numbered later.
  }
  return step;
}

typedef struct Finishing {
  Draft *drafts;
  Step *steps;
} Finishing;

static bool finish_one(void *context, size_t index, Error *err) {
  const Finishing *finishing = context;
  finishing->steps[index] = share_out(&finishing->drafts[index]);
  return interrupt_check(err);
}

bool drafts_finish(Drafts *drafts, StepDb *db, Error *err) {
  if (!drafts->list.count) return true;
  if (!array_reserve(&db->steps, drafts->list.count)) return fail_no_memory(err);
  Finishing finishing = {drafts->list.items, db->steps.items};
  if (!parallel_for(drafts->list.count, finish_one, &finishing, err)) return false;
  db->steps.count = drafts->list.count;
  array_sort(&db->steps, compare_step_groups);
  uint32_t position = 0;
  for (Step *step = db->steps.items; step < db->steps.items + db->steps.count; step++) {
    if (step->position != NO_INDEX) step->position = position++;
  }
  return true;
}

void drafts_free(Drafts *drafts) {
  for (size_t i = 0; i < drafts->list.count; i++) array_free(&drafts->list.items[i].edges);
  array_free(&drafts->list);
  int_map_free(&drafts->by_group);
}

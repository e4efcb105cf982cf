#include "facts/op_metrics/step_costs.h"

#include "base/parallel.h"
#include "facts/activity.h"
#include "facts/op_metrics/tpu_events.h"
#include "facts/op_metrics/tpu_types.h"
#include "facts/step_db/step_db.h"
#include "facts/step_db/tpu_ops.h"
#include "xspace/fact.h"

// What one execution of an op adds to its step.
typedef struct Charge {
  bool counts;
  bool is_feed;
  OpCost cost;
} Charge;

// One device's part in each step.
typedef struct Ledger {
  const StepDb *db;
  const Groups *groups;
  const Line *line;
  Charge *charges;  // By event type on a TPU; by op on a CPU.
  StepCost *costs;  // Two for each of `db->steps`, with the self time in `total_ps`.
  size_t step;      // The latest one that was looked up.
} Ledger;

static Charge charge_of(const OpRecord *record, double share) {
  Charge charge = {.counts = true, .is_feed = op_record_is_feed(record)};
  if (!op_record_is_container(record)) op_cost_add(&charge.cost, &record->cost, share);
  return charge;
}

static void enter(Ledger *ledger, const Charge *charge, const OpTimes *times) {
  StepCost *costs = &ledger->costs[2 * ledger->step];
  costs[0].total_ps += times->self_ps;
  costs[charge->is_feed].time_ps += times->time_ps;
  op_cost_add(&costs[charge->is_feed].cost, &charge->cost, (double)times->occurrences);
}

static void close_ledger(const Ledger *ledger, StepCosts *total) {
  for (size_t i = 0; i < total->count; i++) {
    const StepCost *part = &ledger->costs[i];
    const int64_t duration_ps = ledger->db->steps.items[i / 2].duration_ps;
    if (!total->items[i].is_feed) total->items[i].total_ps += max_int(part->total_ps, duration_ps);
    total->items[i].time_ps += part->time_ps;
    op_cost_add(&total->items[i].cost, &part->cost, 1);
  }
}

static bool open_ledger(Ledger *ledger, size_t charge_count, Error *err) {
  ledger->charges = alloc_zeroed(charge_count, sizeof *ledger->charges);
  ledger->costs = alloc_zeroed(2 * ledger->db->steps.count, sizeof *ledger->costs);
  return (ledger->charges && ledger->costs) || fail_no_memory(err);
}

static void free_ledger(Ledger *ledger) {
  free(ledger->charges);
  free(ledger->costs);
}

static void clear_costs(void *context) {
  const Ledger *ledger = context;
  memset(ledger->costs, 0, 2 * ledger->db->steps.count * sizeof *ledger->costs);
}

static int compare_to_step(const void *group, const void *step) {
  return COMPARE(*(const int64_t *)group, ((const Step *)step)->group);
}

static void enter_tpu_event(Ledger *ledger, const TpuEvent *event) {
  const Step *steps = ledger->db->steps.items;
  if (steps[ledger->step].group != event->group) {
    const Step *step =
        bsearch(&event->group, steps, ledger->db->steps.count, sizeof *steps, compare_to_step);
    if (!step) return;
    ledger->step = (size_t)(step - steps);
  }
  const Charge *charge = &ledger->charges[event->type];
  const OpTimes times = tpu_event_times(event);
  if (charge->counts) enter(ledger, charge, &times);
}

static bool enter_tpu_events(void *ledger, const TpuEvent *events, size_t count, Error *err) {
  (void)err;
  for (size_t i = 0; i < count; i++) enter_tpu_event(ledger, &events[i]);
  return true;
}

static bool fill_tpu_ledger(void *ledgers, size_t index, Error *err) {
  Ledger *ledger = &((Ledger *)ledgers)[index];
  const Plane *plane = ledger->line->plane;
  StatPicker picker;
  if (!open_ledger(ledger, plane->type_count, err) || !tpu_type_picker_init(&picker, plane, err)) {
    return false;
  }
  for (uint32_t i = 0; i < plane->type_count; i++) {
    TpuOpType op = tpu_type_describe(&picker, i);
    if (tpu_op_counts_as_wait(op.record.name, op.record.category))
      op.record.category = TEXT_OF("async-done");
    if (op.is_op) ledger->charges[i] = charge_of(&op.record, 1);
  }
  stat_picker_free(&picker);
  const TpuVisitor visitor = {ledger, enter_tpu_events, clear_costs, ledger->groups};
  return tpu_events_visit(ledger->line, &visitor, err);
}

static bool add_tpu_costs(Profile *profile, const StepDb *db, StepCosts *costs, Error *err) {
  const Groups *groups = groups_of(profile, err);
  ARRAY(Ledger) ledgers = {0};
  bool ok = groups;
  for (size_t i = 0; ok && i < profile->plane_count; i++) {
    const Plane *plane = &profile->planes[i];
    const Ledger ledger = {db, groups, plane_line(plane, "XLA Ops")};
    if (plane->kind != PLANE_TPU || !ledger.line || plane_steps(groups, plane)->count == 0)
      continue;
    ok = array_push(&ledgers, ledger) || fail_no_memory(err);
  }
  ok = ok && parallel_for(ledgers.count, fill_tpu_ledger, ledgers.items, err);
  for (size_t i = 0; i < ledgers.count; i++) {
    if (ok) close_ledger(&ledgers.items[i], costs);
    free_ledger(&ledgers.items[i]);
  }
  array_free(&ledgers);
  return ok;
}

// Moves on to the step whose marker covers this moment, if there is one.
static bool reach_step(Ledger *ledger, int64_t time_ps) {
  const Step *steps = ledger->db->steps.items;
  while (ledger->step + 1 < ledger->db->steps.count &&
         steps[ledger->step + 1].start_ps <= time_ps) {
    ledger->step++;
  }
  const Step *step = &steps[ledger->step];
  return step->start_ps <= time_ps && time_ps < step->start_ps + step->duration_ps;
}

static bool add_cpu_costs(Profile *profile, const StepDb *db, StepCosts *costs, Error *err) {
  const OpMetrics *metrics = op_metrics_of(profile, err);
  const Activity *activity = metrics ? activity_of(profile, err) : NULL;
  if (!activity) return false;
  Ledger ledger = {.db = db};
  bool ok = open_ledger(&ledger, activity->ops.count, err);
  for (size_t i = 0; ok && i < metrics->cpu_records.count; i++) {
    if (metrics->cpu_records.items[i] == NO_INDEX) continue;
    const OpRecord *record = &metrics->records.items[metrics->cpu_records.items[i]];
    ledger.charges[i] = charge_of(record, 1.0 / (double)record->times.occurrences);
  }
  for (size_t i = 0; ok && i < activity->devices.count; i++) {
    clear_costs(&ledger);
    ledger.step = 0;
    DeviceWalk walk;
    for (device_walk_start(&walk, &activity->devices.items[i], err); device_walk_next(&walk);) {
      const DeviceEvent *event = &walk.event;
      const Charge *charge = &ledger.charges[event->op];
      const OpTimes times = {event->starts_execution, event->duration_ps, event->self_ps};
      if (charge->counts && reach_step(&ledger, event->start_ps)) enter(&ledger, charge, &times);
    }
    ok = device_walk_finish(&walk);
    close_ledger(&ledger, costs);
  }
  free_ledger(&ledger);
  return ok;
}

static bool build(Profile *profile, void *fact, Error *err) {
  StepCosts *costs = fact;
  const bool is_tpu = profile_has_plane(profile, PLANE_TPU);
  if (!is_tpu && profile_has_plane(profile, PLANE_GPU)) return true;
  const StepDb *db = step_db_of(profile, err);
  if (!db || db->steps.count == 0) return db;
  for (size_t i = 0; i < 2 * db->steps.count; i++) {
    if (!array_push(costs, (StepCost){db->steps.items[i / 2].group, i % 2}))
      return fail_no_memory(err);
  }
  return (is_tpu ? add_tpu_costs : add_cpu_costs)(profile, db, costs, err);
}

static void destroy(void *fact) { array_free((StepCosts *)fact); }

const StepCosts *step_costs_of(Profile *profile, Error *err) {
  static const FactKind step_costs_fact = {sizeof(StepCosts), build, destroy};
  return fact_get(profile, &step_costs_fact, err);
}

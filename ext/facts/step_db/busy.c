#include "facts/step_db/busy.h"

#include "base/number.h"
#include "facts/step_db/tpu_ops.h"
#include "facts/timeline/order.h"

// What an event's own time, outside its children, counts as.
typedef enum Duty {
  WAITING,
  CERTAIN,
  DOUBTFUL,
  // A SparseCore's event without a category may only frame the real ops. It is busy unless a busy
  // event turns up inside it, so its stretches are held back until it ends.
  UNDECIDED,
} Duty;

// An event that is still running.
typedef struct Frame {
  Duty duty;
  int64_t next_ps;  // Where its own time resumes.
  int64_t end_ps;
  size_t first_held;
  bool has_busy_inside;
} Frame;

typedef struct Walk {
  Busy *busy;
  const TpuOpKind *kinds;
  bool on_tensor_core;
  ARRAY(Frame) stack;
  ARRAY(Stretch) held;
} Walk;

static void widen_window(Busy *busy, Stretch span) {
  if (!busy->any) busy->window = span;
  busy->any = true;
  busy->window.start_ps = min_int(busy->window.start_ps, span.start_ps);
  busy->window.end_ps = max_int(busy->window.end_ps, span.end_ps);
}

// The event's own stat overrides that of its type.
static bool is_positive(const Scan *scan, const char *name, bool of_type) {
  const Stat own = stat_find(scan->line->plane, scan->event.stats, name);
  return own.kind ? stat_integer(&own) > 0 : of_type;
}

static Duty duty_of(const Walk *walk, const Scan *scan) {
  const TpuOpKind *kind = &walk->kinds[scan->event.type];
  if (is_off_duty(kind->activity)) return WAITING;
  if (!walk->on_tensor_core) return kind->has_category ? CERTAIN : UNDECIDED;
  const bool works = !kind->is_custom_call || is_positive(scan, "flops", kind->has_flops) ||
                     is_positive(scan, "model_flops", kind->has_model_flops) ||
                     is_positive(scan, "uses_ici", kind->uses_interconnect);
  return works ? CERTAIN : DOUBTFUL;
}

static bool add_own_time(Walk *walk, const Frame *frame, int64_t until_ps) {
  const Stretch stretch = {frame->next_ps, until_ps};
  if (frame->duty == WAITING) return true;
  if (frame->duty == UNDECIDED) return array_push(&walk->held, stretch);
  return stretches_add(frame->duty == CERTAIN ? &walk->busy->certain : &walk->busy->doubtful,
                       stretch);
}

static bool leave(Walk *walk) {
  const Frame frame = walk->stack.items[--walk->stack.count];
  bool ok = add_own_time(walk, &frame, frame.end_ps);
  for (size_t i = frame.first_held; ok && !frame.has_busy_inside && i < walk->held.count; i++) {
    ok = stretches_add(&walk->busy->certain, walk->held.items[i]);
  }
  walk->held.count = frame.first_held;
  if (walk->stack.count && (frame.duty != WAITING || frame.has_busy_inside)) {
    array_last(&walk->stack)->has_busy_inside = true;
  }
  return ok;
}

static bool enter(Walk *walk, const Scan *scan) {
  const Stretch span = {scan->event.start_ps, scan->event.start_ps + scan->event.duration_ps};
  widen_window(walk->busy, span);
  while (walk->stack.count && array_last(&walk->stack)->end_ps < span.end_ps) {
    if (!leave(walk)) return false;
  }
  if (walk->stack.count) {
    Frame *parent = array_last(&walk->stack);
    if (!add_own_time(walk, parent, span.start_ps)) return false;
    parent->next_ps = max_int(parent->next_ps, span.end_ps);
  }
  return array_push(&walk->stack, (Frame){.duty = duty_of(walk, scan),
                                          .next_ps = span.start_ps,
                                          .end_ps = span.end_ps,
                                          .first_held = walk->held.count});
}

static bool add_ops(Walk *walk, const Line *line, Error *err) {
  walk->on_tensor_core = text_is(line->name, "XLA Ops");
  SortedScan sorted = {0};
  bool ok = sorted_scan_start(&sorted, line, NULL, err);
  while (ok && sorted_scan_next(&sorted)) ok = enter(walk, &sorted.scan) || fail_no_memory(err);
  while (ok && walk->stack.count) ok = leave(walk) || fail_no_memory(err);
  return sorted_scan_finish(&sorted) && ok;
}

static bool add_modules(Busy *busy, const Line *line, Error *err) {
  Scan scan = {0};
  scan_line(&scan, line, NULL, err);
  while (scan_next(&scan)) {
    widen_window(busy,
                 (Stretch){scan.event.start_ps, scan.event.start_ps + scan.event.duration_ps});
  }
  return scan_finish(&scan);
}

// Besides the usual two, each tile of a SparseCore has a line: "TEC 0", "TEC 1" and so on.
static bool is_op_line(Text name) {
  uint64_t tile = 0;
  return text_is(name, "XLA Ops") || text_is(name, "Sparse Core Ops") ||
         (text_starts_with(name, "TEC ") && text_to_uint(text_skip(name, strlen("TEC ")), &tile));
}

bool busy_add_core(Busy *busy, const Plane *plane, Error *err) {
  TpuOpKind *kinds = tpu_op_kinds(plane, err);
  Walk walk = {.busy = busy, .kinds = kinds};
  bool ok = kinds;
  for (const Line *line = plane->lines; ok && line < plane->lines + plane->line_count; line++) {
    if (is_op_line(line->name)) {
      ok = add_ops(&walk, line, err);
    } else if (text_is(line->name, "XLA Modules") || text_is(line->name, "Sparse Core Modules")) {
      ok = add_modules(busy, line, err);
    }
  }
  free(kinds);
  array_free(&walk.stack);
  array_free(&walk.held);
  return ok;
}

bool busy_seal(Busy *busy, Error *err) {
  return (stretches_seal(&busy->certain) && stretches_seal(&busy->doubtful)) || fail_no_memory(err);
}

void busy_free(Busy *busy) {
  stretches_free(&busy->certain);
  stretches_free(&busy->doubtful);
}

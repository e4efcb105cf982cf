// Which kernels make up one execution of an op: those launched under one annotation on the host.
// Without annotations, a run of the op's kernels that ends when its first kernel comes again.
#include "base/number.h"
#include "base/parallel.h"
#include "base/sort.h"
#include "facts/activity/draft.h"
#include "facts/framework_op.h"
#include "facts/timeline/launches.h"

// A host event that is named after an op.
typedef struct Annotation {
  uint32_t name;  // In `Finder.names`.
  const Line *line;
  int64_t start_ps;
  int64_t end_ps;
  int64_t reach_ps;  // The latest end among it and the earlier ones of that name.
} Annotation;

typedef ARRAY(Annotation) Annotations;

typedef struct Finder {
  Drafts *drafts;
  const Launches *launches;
  Interner names;           // Of all ops.
  uint32_t *name_of_type;   // By the host's event type; mostly NO_INDEX.
  Pieces pieces;            // Of the host's lines.
  Annotations *of_piece;    // Only while they are read.
  Annotations annotations;  // By name, then start.
} Finder;

static bool name_ops(Finder *finder, const Plane *host) {
  for (size_t i = 0; i < finder->drafts->count; i++) {
    const Ops *ops = &finder->drafts->items[i].ops.list;
    for (size_t op = 0; op < ops->count; op++) {
      if (ops->items[op].origin == OP_FROM_KERNEL) continue;
      if (interner_borrow(&finder->names, ops->items[op].name) == NO_INDEX) return false;
    }
  }
  finder->name_of_type = alloc_zeroed(host->type_count, sizeof *finder->name_of_type);
  for (size_t type = 0; finder->name_of_type && type < host->type_count; type++) {
    const Text name = framework_op_split(host->types[type].name).name;
    finder->name_of_type[type] = interner_find(&finder->names, name);
  }
  return finder->name_of_type;
}

static bool read_piece(void *context, size_t index, Error *err) {
  Finder *finder = context;
  Scan scan = {0};
  bool ok = true;
  scan_piece(&scan, finder->pieces.items[index], NULL, err);
  while (ok && scan_next(&scan)) {
    const Event *event = &scan.event;
    const uint32_t name = finder->name_of_type[event->type];
    if (name == NO_INDEX) continue;
    const Annotation found = {name, scan.line, event->start_ps,
                              event->start_ps + event->duration_ps};
    ok = array_push(&finder->of_piece[index], found) || fail_no_memory(err);
  }
  return scan_finish(&scan) && ok;
}

static int compare_annotations(const void *left, const void *right) {
  const Annotation *a = left;
  const Annotation *b = right;
  if (a->name != b->name) return COMPARE(a->name, b->name);
  if (a->start_ps != b->start_ps) return COMPARE(a->start_ps, b->start_ps);
  return a->end_ps != b->end_ps ? COMPARE(b->end_ps, a->end_ps) : COMPARE(a->line, b->line);
}

static bool gather_annotations(Finder *finder, Error *err) {
  Annotations *all = &finder->annotations;
  for (size_t piece = 0; piece < finder->pieces.count; piece++) {
    const Annotations *part = &finder->of_piece[piece];
    for (size_t i = 0; i < part->count; i++) {
      if (!array_push(all, part->items[i])) return fail_no_memory(err);
    }
  }
  if (!array_sort_long(all, compare_annotations, err)) return false;
  for (size_t i = 0; i < all->count; i++) {
    Annotation *annotation = &all->items[i];
    const bool follows = i && annotation[-1].name == annotation->name;
    annotation->reach_ps = max_int(annotation->end_ps, follows ? annotation[-1].reach_ps : NO_INT);
  }
  return true;
}

static bool read_annotations(Finder *finder, Plane *host, Error *err) {
  if (!plane_load(host, err)) return false;
  if (!name_ops(finder, host)) return fail_no_memory(err);
  for (size_t i = 0; i < host->line_count; i++) {
    if (line_is_derived(&host->lines[i])) continue;
    if (!line_split(&host->lines[i], &finder->pieces, err)) return false;
  }
  finder->of_piece = alloc_zeroed(finder->pieces.count, sizeof *finder->of_piece);
  if (!finder->of_piece) return fail_no_memory(err);
  const bool ok = parallel_for(finder->pieces.count, read_piece, finder, err) &&
                  gather_annotations(finder, err);
  for (size_t i = 0; i < finder->pieces.count; i++) array_free(&finder->of_piece[i]);
  free(finder->of_piece);
  return ok;
}

// The time in which further launches belong to the same execution.
typedef struct Cover {
  bool found;
  bool certain;  // Else several threads were in that op, and none of them made the launch.
  int64_t start_ps;
  int64_t end_ps;
} Cover;

// ROCm records launches on lines of their own, so the annotation may be on any line.
static Cover find_cover(const Annotations *all, uint32_t name, const Launch *launch) {
  enum { MAX_THREADS = 256 };
  size_t low = 0;
  for (size_t high = all->count; low < high;) {
    const Annotation *middle = &all->items[low + (high - low) / 2];
    if (middle->name < name || (middle->name == name && middle->start_ps <= launch->start_ps)) {
      low += (high - low) / 2 + 1;
    } else {
      high = low + (high - low) / 2;
    }
  }
  Cover cover = {0};
  for (size_t back = 1; back <= low && back <= MAX_THREADS; back++) {
    const Annotation *at = &all->items[low - back];
    if (at->name != name || at->reach_ps <= launch->start_ps) break;
    // A launch may be named after its kernel, which XLA names after the op.
    const bool is_the_launch = at->line == launch->line && at->start_ps == launch->start_ps &&
                               at->end_ps == launch->start_ps + launch->duration_ps;
    if (at->end_ps <= launch->start_ps || is_the_launch) continue;
    if (at->line == launch->line) return (Cover){true, true, at->start_ps, at->end_ps};
    cover = (Cover){true, !cover.found, at->start_ps,
                    cover.found ? max_int(cover.end_ps, at->end_ps) : at->end_ps};
  }
  return cover;
}

// The latest execution of an op on one device.
typedef struct Execution {
  const DeviceEvent *first;
  const DeviceEvent *last;
  uint32_t name;
  Cover cover;
} Execution;

static bool continues(const Execution *execution, const DeviceEvent *event,
                      const DeviceEvent *const *last_on_line) {
  if (!execution->first) return false;
  const bool recurs = event->type == execution->first->type;
  const Cover *cover = &execution->cover;
  if (cover->found && event->launch_ps != NO_INT) {
    return cover->start_ps <= event->launch_ps && event->launch_ps < cover->end_ps &&
           (cover->certain || !recurs);
  }
  if (event->in_command_buffer && event->run_id != execution->first->run_id) return false;
  // Other branches of a graph may come between the kernels of an op.
  if (event->graph_node != NO_INDEX && event->in_command_buffer) return !recurs;
  return !recurs && last_on_line[execution->last->line] == execution->last;
}

static void mark_executions(const Finder *finder, Draft *draft, Execution *executions,
                            const DeviceEvent **last_on_line) {
  const Ops *ops = &draft->ops.list;
  for (size_t op = 0; op < ops->count; op++) {
    executions[op].name = interner_find(&finder->names, ops->items[op].name);
  }
  const DeviceEvents *events = &draft->device.events;
  for (DeviceEvent *event = events->items; event < events->items + events->count; event++) {
    const Launch *launch =
        event->run_id == NO_INT ? NULL : launch_of(finder->launches, event->run_id);
    if (launch) event->launch_ps = launch->start_ps;
    Execution *execution = &executions[event->op];
    event->starts_execution = ops->items[event->op].origin == OP_FROM_KERNEL ||
                              !continues(execution, event, last_on_line);
    if (event->starts_execution) {
      const bool annotated = launch && !event->in_command_buffer;
      execution->first = event;
      execution->cover =
          annotated ? find_cover(&finder->annotations, execution->name, launch) : (Cover){0};
    }
    execution->last = last_on_line[event->line] = event;
  }
}

static bool finish_device(void *context, size_t index, Error *err) {
  const Finder *finder = context;
  Draft *draft = &finder->drafts->items[index];
  if (draft->device.plane->kind != PLANE_GPU || !draft->device.events.count) return true;
  Execution *executions = alloc_zeroed(draft->ops.list.count, sizeof *executions);
  const DeviceEvent **last_on_line =
      alloc_zeroed(draft->device.plane->line_count, sizeof(const DeviceEvent *));
  const bool ok = executions && last_on_line;
  if (ok) {
    mark_executions(finder, draft, executions, last_on_line);
    draft_count_kept_events(draft);
  }
  free(executions);
  free((void *)last_on_line);
  return ok || fail_no_memory(err);
}

bool gpu_find_executions(Profile *profile, Drafts *drafts, Error *err) {
  Finder finder = {.drafts = drafts, .launches = launches_of(profile, err)};
  Plane *host = profile_plane(profile, "/host:CPU");
  const bool ok = finder.launches &&
                  (!host || !finder.launches->count || read_annotations(&finder, host, err)) &&
                  parallel_for(drafts->count, finish_device, &finder, err);
  interner_free(&finder.names);
  free(finder.name_of_type);
  array_free(&finder.pieces);
  array_free(&finder.annotations);
  return ok;
}

#include "facts/timeline/roots.h"

// Runtimes use levels 1 and 2. Each costs a pass over the graph, so beyond this many the roots
// are taken as they come.
enum { MOST_LEVELS = 16 };

// A mark that stands for more than one root.
#define SEVERAL (NO_INDEX - 1)

static int compare_times(const Notable *a, const Notable *b) {
  const int order = compare_spans(a->start_ps, a->duration_ps, b->start_ps, b->duration_ps);
  return order ? order : COMPARE(a->node, b->node);
}

static int by_time(const void *left, const void *right) {
  return compare_times(*(const Notable *const *)left, *(const Notable *const *)right);
}

static int by_level(const void *left, const void *right) {
  const Notable *a = *(const Notable *const *)left;
  const Notable *b = *(const Notable *const *)right;
  return a->level != b->level ? COMPARE(b->level, a->level) : compare_times(a, b);
}

static int by_iteration(const void *left, const void *right) {
  const Notable *a = *(const Notable *const *)left;
  const Notable *b = *(const Notable *const *)right;
  if (a->id != b->id) return COMPARE(a->id, b->id);
  return a->iter_num != b->iter_num ? COMPARE(a->iter_num, b->iter_num) : compare_times(a, b);
}

// The runs of functions in tf.data's pipeline are no steps.
static bool find_dataset_ids(const Graph *graph, IntMap *ids) {
  for (size_t i = 0; i < graph->notables.count; i++) {
    const Notable *event = &graph->notables.items[i];
    const bool counts = event->role == ROLE_DATASET_FUNCTION && event->id != NO_INT;
    if (counts && !int_map_put(ids, (uint64_t)event->id, 0)) return false;
  }
  return true;
}

static bool serves_dataset(const Notable *event, const IntMap *dataset_ids) {
  return int_map_get(dataset_ids, (uint64_t)event->id) != NO_INDEX;
}

// Takes the executors of one function. The earliest of an iteration adopts the others.
static bool add_iterations(Graph *graph, const Notable **executors, size_t count, Roots *roots) {
  if (executors[0]->iter_num == 0 && executors[count - 1]->iter_num == 0) return true;
  const Notable *root = NULL;
  for (size_t i = 0; i < count; i++) {
    if (root && executors[i]->iter_num == root->iter_num) {
      if (!array_push(&graph->edges, (Edge){root->node, executors[i]->node})) return false;
    } else {
      root = executors[i];
      if (!array_push(roots, root)) return false;
    }
  }
  return true;
}

static bool find_iterations(Graph *graph, const IntMap *dataset_ids, Roots *roots) {
  Roots executors = {0};
  bool ok = true;
  for (size_t i = 0; ok && i < graph->notables.count; i++) {
    const Notable *event = &graph->notables.items[i];
    if (event->role == ROLE_EXECUTOR && event->id != NO_INT && event->iter_num != NO_INT &&
        !serves_dataset(event, dataset_ids)) {
      ok = array_push(&executors, event);
    }
  }
  array_sort(&executors, by_iteration);
  for (size_t first = 0, end = 0; ok && first < executors.count; first = end) {
    while (end < executors.count && executors.items[end]->id == executors.items[first]->id) end++;
    ok = add_iterations(graph, executors.items + first, end - first, roots);
  }
  array_free(&executors);
  array_sort(roots, by_time);
  return ok;
}

// Marks each node with the root that it is or descends from, or with SEVERAL. Links can form a
// cycle, so a root may be among its own ancestors.
static void mark_descendants(const Graph *graph, const Notable **roots, size_t root_count,
                             uint32_t *marks) {
  size_t count = 0;
  for (; count < root_count; count++) {
    graph->queue[count] = marks[roots[count]->node] = roots[count]->node;
  }
  for (size_t head = 0; head < count; head++) {
    const uint32_t node = graph->queue[head];
    for (uint32_t i = graph->child_starts[node]; i < graph->child_starts[node + 1]; i++) {
      const uint32_t child = graph->children[i];
      if (marks[child] == marks[node] || marks[child] == SEVERAL) continue;
      marks[child] = marks[child] == NO_INDEX ? marks[node] : SEVERAL;
      graph->queue[count++] = child;
    }
  }
}

static bool keep_outermost(const Graph *graph, const Notable **level, size_t count,
                           const IntMap *dataset_ids, bool look_for_ancestors, Roots *roots) {
  uint32_t *marks = look_for_ancestors ? graph_new_marks(graph) : NULL;
  if (look_for_ancestors && !marks) return false;
  if (marks) mark_descendants(graph, level, count, marks);
  bool ok = true;
  for (size_t i = 0; ok && i < count; i++) {
    const bool is_inner = marks && marks[level[i]->node] == SEVERAL;
    if (!is_inner && !serves_dataset(level[i], dataset_ids)) ok = array_push(roots, level[i]);
  }
  free(marks);
  return ok;
}

static bool find_marked_roots(const Graph *graph, const IntMap *dataset_ids, Roots *roots) {
  Roots marked = {0};
  bool ok = true;
  for (size_t i = 0; ok && i < graph->notables.count; i++) {
    if (graph->notables.items[i].level != NO_INT)
      ok = array_push(&marked, &graph->notables.items[i]);
  }
  array_sort(&marked, by_level);
  for (size_t first = 0, end = 0, rank = 0; ok && first < marked.count; first = end, rank++) {
    while (end < marked.count && marked.items[end]->level == marked.items[first]->level) end++;
    ok = keep_outermost(graph, marked.items + first, end - first, dataset_ids, rank < MOST_LEVELS,
                        roots);
  }
  array_free(&marked);
  return ok;
}

bool find_roots(Graph *graph, Roots *roots, bool *are_iterations, Error *err) {
  IntMap dataset_ids = {0};
  bool ok =
      (find_dataset_ids(graph, &dataset_ids) && find_iterations(graph, &dataset_ids, roots)) ||
      fail_no_memory(err);
  *are_iterations = roots->count > 0;
  ok = ok && graph_index(graph, err) &&
       (*are_iterations || find_marked_roots(graph, &dataset_ids, roots) || fail_no_memory(err));
  int_map_free(&dataset_ids);
  return ok;
}

// A graph with parallel branches runs its kernels out of order, but CUDA numbers its nodes as XLA
// adds them, one for each step. A library call or an asynchronous copy is a graph of its own: it
// leaves a hole in the numbers, and its kernels are numbered after all others, again in order.
#include "base/number.h"
#include "facts/activity/matcher.h"

// The kernels of one launch of a graph, and any from outside the graphs that ran meanwhile.
typedef struct Graph {
  Kernel *first;
  Kernel *end;
} Graph;

// Empty if there is none from `start` on.
static Graph next_graph(const Kernels *kernels, Kernel *start) {
  const Kernel *stop = kernels->items + kernels->count;
  while (start < stop && !start->event->in_command_buffer) start++;
  Graph graph = {start, start};
  for (Kernel *kernel = start; kernel < stop; kernel++) {
    if (!kernel->event->in_command_buffer) continue;
    if (kernel->event->run_id != start->event->run_id) break;
    graph.end = kernel + 1;
  }
  return graph;
}

// Collectives and memsets leave the order of the other kernels alone.
static bool is_parallel(const Matcher *matcher, Graph graph) {
  uint32_t line = NO_INDEX;
  for (const Kernel *kernel = graph.first; kernel < graph.end; kernel++) {
    const Clue *clue = clue_of(matcher, kernel);
    if (!kernel->event->in_command_buffer) continue;
    if (clue->kind == STEP_COLLECTIVE || clue->role != ROLE_MAIN) continue;
    if (line != NO_INDEX && line != kernel->event->line) return true;
    line = kernel->event->line;
  }
  return false;
}

static uint32_t node_of(const Kernel *kernel) { return kernel->event->graph_node; }

// Kernels from outside the graph go first.
static int compare_nodes(const void *left, const void *right) {
  const DeviceEvent *a = ((const Kernel *)left)->event;
  const DeviceEvent *b = ((const Kernel *)right)->event;
  if (a->in_command_buffer != b->in_command_buffer) return a->in_command_buffer ? 1 : -1;
  return a->graph_node != b->graph_node ? COMPARE(a->graph_node, b->graph_node) : COMPARE(a, b);
}

static int compare_positions(const void *left, const void *right) {
  const Kernel *a = left;
  const Kernel *b = right;
  return a->position != b->position ? COMPARE(a->position, b->position) : compare_nodes(a, b);
}

static void sort_graph(Graph graph, int (*compare)(const void *, const void *)) {
  qsort(graph.first, (size_t)(graph.end - graph.first), sizeof(Kernel), compare);
}

static void set_order(Graph graph, Order order) {
  for (Kernel *kernel = graph.first; kernel < graph.end; kernel++) kernel->order = order;
}

// Not so if nodes have no numbers, or if the graph holds loops or conditionals.
static bool nodes_follow_schedule(const Matcher *matcher, Graph graph) {
  uint32_t reached = 0;
  for (const Kernel *kernel = graph.first; kernel < graph.end; kernel++) {
    const Clue *clue = clue_of(matcher, kernel);
    const bool steers = clue->kind == STEP_GENERATED && clue->position == NO_INDEX;
    if (steers || node_of(kernel) == NO_INDEX) return false;
    if (kernel > graph.first && node_of(kernel) == node_of(kernel - 1)) return false;
    if (kernel->position == NO_INDEX) continue;
    if (kernel->position < reached) return false;
    reached = kernel->position;
  }
  return true;
}

void parallel_graphs_sort(Matcher *matcher) {
  const Kernels *kernels = &matcher->kernels;
  for (Graph graph = next_graph(kernels, kernels->items); graph.first < graph.end;
       graph = next_graph(kernels, graph.end)) {
    if (!is_parallel(matcher, graph)) continue;
    sort_graph(graph, compare_nodes);
    while (!graph.first->event->in_command_buffer) graph.first++;
    set_order(graph, nodes_follow_schedule(matcher, graph) ? ORDER_OF_NODES : ORDER_UNKNOWN);
  }
}

// Whether the nodes between each two placed kernels suffice for the steps between them.
static bool has_room_for_steps(Graph graph) {
  const Kernel *before = NULL;
  for (const Kernel *kernel = graph.first; kernel < graph.end; kernel++) {
    if (kernel->position == NO_INDEX) continue;
    if (before && (kernel->position < before->position ||
                   kernel->position - before->position > node_of(kernel) - node_of(before))) {
      return false;
    }
    before = kernel;
  }
  return true;
}

// Where the steps of a graph end: at the next launch's first step. NO_INDEX if that is unknown.
static uint32_t end_of_steps(const Matcher *matcher, Graph graph, uint32_t last) {
  const Kernel *stop = matcher->kernels.items + matcher->kernels.count;
  const Kernel *next = graph.end;
  const DeviceEvent *unplaced = NULL;
  for (; next < stop && next->position == NO_INDEX; next++) {
    if (!unplaced && next->event->in_command_buffer) unplaced = next->event;
  }
  if (unplaced && (next == stop || next->event->run_id != unplaced->run_id)) return NO_INDEX;

  const Way way = way_between(&matcher->schedule, last, next < stop ? next->position : NO_INDEX);
  const int64_t its_own = next < stop && node_of(next) != NO_INDEX ? node_of(next) : 0;
  const int64_t limit =
      way.parts[0].end - max_int(0, its_own - (way.parts[1].end - way.parts[1].start));
  const Step *steps = matcher->schedule.steps.items;
  uint32_t end = last + 1;
  while (end < limit && end - last <= graph.end - graph.first &&
         steps[end].kind != STEP_GENERATED && steps[end].loop == steps[last].loop &&
         steps[end].branch == steps[last].branch) {
    end++;
  }
  return end;
}

// A walk along the nodes of a graph and its steps.
typedef struct Walk {
  Matcher *matcher;
  Graph graph;
  Kernel *next;
} Walk;

// Steps whose nodes are numbered from `node` on. Each takes the kernel of its node or is a hole.
static bool pass_steps(Walk *walk, Stretch steps, uint32_t node) {
  Positions *holes = &walk->matcher->holes;
  for (uint32_t position = steps.start; position < steps.end; position++, node++) {
    const StepKind kind = walk->matcher->schedule.steps.items[position].kind;
    if (walk->next < walk->graph.end && node_of(walk->next) == node) {
      if (clue_of(walk->matcher, walk->next)->kind != kind) return false;
      (walk->next++)->position = position;
    } else {
      if (holes->count >= (size_t)(walk->graph.end - walk->graph.first)) return false;
      holes->items[holes->count++] = position;
    }
  }
  return true;
}

// Places the graph's own nodes, up to where the kernels of the holes begin.
static bool pass_own_nodes(Walk *walk) {
  const Kernel *before = NULL;
  for (Kernel *kernel = walk->graph.first; kernel < walk->graph.end; kernel++) {
    if (kernel->position == NO_INDEX) continue;
    const uint32_t node = before ? node_of(before) + 1 : 0;
    const uint32_t nodes = node_of(kernel) - node;
    if (!before && nodes > kernel->position) return false;
    const Stretch steps = {before ? before->position + 1 : kernel->position - nodes,
                           kernel->position};
    if (walk->next < kernel && steps.start + nodes != steps.end) return false;
    if (!pass_steps(walk, steps, node)) return false;
    before = kernel;
    walk->next = kernel + 1;
  }
  if (!before) return false;
  const uint32_t end = end_of_steps(walk->matcher, walk->graph, before->position);
  return end != NO_INDEX &&
         pass_steps(walk, (Stretch){before->position + 1, end}, node_of(before) + 1);
}

static bool fill_holes(Matcher *matcher, Kernel *first, Kernel *end) {
  Positions *candidates = &matcher->candidates;
  for (StepKind kind = 0; kind < STEP_KIND_COUNT; kind++) {
    candidates->count = 0;
    for (size_t i = 0; i < matcher->holes.count; i++) {
      const uint32_t position = matcher->holes.items[i];
      if (matcher->schedule.steps.items[position].kind != kind) continue;
      candidates->items[candidates->count++] = position;
    }
    if (candidates->count && !matcher_deal(matcher, (Gap){first, end, kind})) return false;
  }
  while (first < end && first->position != NO_INDEX) first++;
  return first == end;
}

// All or nothing, since one step too many or too few would shift the others.
static void place_graph(Matcher *matcher, Graph graph) {
  const bool has_room = has_room_for_steps(graph);
  Walk walk = {matcher, graph, graph.first};
  matcher->holes.count = 0;
  if (has_room && pass_own_nodes(&walk) && fill_holes(matcher, walk.next, graph.end)) {
    sort_graph(graph, compare_positions);
    return;
  }
  set_order(graph, ORDER_UNKNOWN);
  for (Kernel *kernel = graph.first; kernel < graph.end; kernel++) {
    if (!has_room || clue_of(matcher, kernel)->position == NO_INDEX) {
      kernel->position = matcher_certain_position(matcher, kernel);
    }
  }
}

void parallel_graphs_place(Matcher *matcher) {
  const Kernels *kernels = &matcher->kernels;
  for (Graph graph = next_graph(kernels, kernels->items); graph.first < graph.end;
       graph = next_graph(kernels, graph.end)) {
    if (graph.first->order == ORDER_OF_NODES) place_graph(matcher, graph);
  }
}

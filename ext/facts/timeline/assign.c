// Gives the roots their ids and names, and labels every line with the outcome.

#include "base/buffer.h"
#include "facts/timeline/roots.h"

// What a node learns from the nearest notable that knows it, among itself and its ancestors.
typedef enum Context {
  GRAPH_TYPE_KNOWN,
  ITERATION_KNOWN,
  STEP_KNOWN,
  MODE_KNOWN,
  CONTEXTS
} Context;

typedef struct Assignment {
  Groups *groups;
  Graph graph;
  uint32_t *group_of;           // By node.
  uint32_t *nearest[CONTEXTS];  // By node, into `graph.notables`; NULL if no event knows.
  Buffer name;
} Assignment;

static bool knows(const Notable *event, Context context) {
  if (context == GRAPH_TYPE_KNOWN) return event->graph_type.data;
  if (context == MODE_KNOWN) return event->role == ROLE_EAGER_EXECUTE;
  return (context == ITERATION_KNOWN ? event->iter_num : event->step_num) != NO_INT;
}

static bool spread_context(Assignment *work, Context context) {
  const Graph *graph = &work->graph;
  uint32_t **marks = &work->nearest[context];
  size_t count = 0;
  for (uint32_t i = 0; i < graph->notables.count; i++) {
    const Notable *event = &graph->notables.items[i];
    if (!knows(event, context)) continue;
    if (!*marks) *marks = graph_new_marks(graph);
    if (!*marks) return false;
    (*marks)[event->node] = i;
    graph->queue[count++] = event->node;
  }
  if (*marks) graph_spread(graph, *marks, count);
  return true;
}

static const Notable *nearest(const Assignment *work, Context context, uint32_t node) {
  const uint32_t index = work->nearest[context] ? work->nearest[context][node] : NO_INDEX;
  return index == NO_INDEX ? NULL : &work->graph.notables.items[index];
}

static bool describe_group(Assignment *work, const Notable *root, uint32_t id, Group *group) {
  const Notable *graph_type = nearest(work, GRAPH_TYPE_KNOWN, root->node);
  const Notable *iteration = nearest(work, ITERATION_KNOWN, root->node);
  const Notable *step = nearest(work, STEP_KNOWN, root->node);
  *group = (Group){
      .step_num = step ? step->step_num : NO_INT,
      .line = root->line,
      .index = root->index,
      .start_ps = root->start_ps,
      .duration_ps = root->duration_ps,
      .names_root = root->role != ROLE_IMPLICIT_ROOT && root->role != ROLE_EXECUTOR,
  };
  if (iteration) group->step_num = iteration->iter_num;

  Buffer *name = &work->name;
  buffer_clear(name);
  if (graph_type || group->names_root) {
    const EventType *type = &root->line->plane->types[root->type];
    buffer_add(name, graph_type ? graph_type->graph_type : type->name);
    buffer_add_char(name, ' ');
  }
  buffer_add_int(name, group->step_num != NO_INT ? group->step_num : id);
  group->name = buffer_text(name);
  return !name->failed && arena_keep(&work->groups->arena, &group->name);
}

static bool start_group(Assignment *work, const Notable *root, uint32_t id) {
  Groups *groups = work->groups;
  if (work->group_of[root->node] == NO_INDEX) {
    work->group_of[root->node] = id;
    work->graph.queue[0] = root->node;
    graph_spread(&work->graph, work->group_of, 1);
  }
  // Cores in lockstep share ids, and the last of them names the group.
  return (id < groups->list.count || array_push(&groups->list, (Group){.step_num = NO_INT})) &&
         describe_group(work, root, id, &groups->list.items[id]);
}

static bool group_roots(Assignment *work, const Roots *roots, bool are_iterations) {
  for (size_t i = 0; i < roots->count; i++) {
    // An iteration uses up an id even if an earlier one has claimed its events.
    if (!are_iterations && work->group_of[roots->items[i]->node] != NO_INDEX) continue;
    if (!start_group(work, roots->items[i], (uint32_t)work->groups->list.count)) return false;
  }
  return true;
}

// If the host led to nothing on any TensorCore, the n-th events of all cores form a group.
static bool group_cores_in_lockstep(Assignment *work) {
  const Notable *events = work->graph.notables.items;
  const size_t count = work->graph.notables.count;
  for (size_t i = 0; i < count; i++) {
    const bool on_core = events[i].line->plane->kind == PLANE_TPU;
    if (on_core && work->group_of[events[i].node] != NO_INDEX) return true;
  }
  const uint32_t first_id = (uint32_t)work->groups->list.count;
  uint32_t id = first_id;
  for (size_t i = 0; i < count; i++) {
    if (events[i].line->plane->kind != PLANE_TPU) continue;
    if (events[i].index == 0) id = first_id;
    if (work->group_of[events[i].node] != NO_INDEX) continue;
    if (!start_group(work, &events[i], id++)) return false;
  }
  return true;
}

// Adds a link from `parent` to the group of each child of `node` that has another.
static bool link_children(Assignment *work, uint32_t parent, uint32_t node) {
  const Graph *graph = &work->graph;
  for (uint32_t i = graph->child_starts[node]; i < graph->child_starts[node + 1]; i++) {
    const uint32_t child = graph->children[i];
    const GroupLink link = {parent, work->group_of[child]};
    if (child < graph->first_hub && link.child != parent &&
        !array_push(&work->groups->links, link)) {
      return false;
    }
  }
  return true;
}

static int compare_links(const void *left, const void *right) {
  const GroupLink *a = left;
  const GroupLink *b = right;
  return a->parent != b->parent ? COMPARE(a->parent, b->parent) : COMPARE(a->child, b->child);
}

static bool link_groups(Assignment *work) {
  const Graph *graph = &work->graph;
  for (uint32_t node = 0; node < graph->first_hub; node++) {
    const uint32_t group = work->group_of[node];
    if (group == NO_INDEX) continue;
    if (!link_children(work, group, node)) return false;
    for (uint32_t i = graph->child_starts[node]; i < graph->child_starts[node + 1]; i++) {
      const uint32_t child = graph->children[i];
      if (child >= graph->first_hub && !link_children(work, group, child)) return false;
    }
  }
  Groups *groups = work->groups;
  array_sort(&groups->links, compare_links);
  size_t count = 0;
  for (size_t i = 0; i < groups->links.count; i++) {
    const GroupLink *link = &groups->links.items[i];
    if (i == 0 || compare_links(link - 1, link) != 0) groups->links.items[count++] = *link;
  }
  groups->links.count = count;
  return true;
}

static Label label_of(const Assignment *work, const LineGraph *part, Owner owner) {
  Label label = {owner.first, false, NO_GROUP};
  if (owner.node == NO_INDEX) return label;
  const uint32_t node = part->first_node + owner.node;
  const Notable *mode = nearest(work, MODE_KNOWN, node);
  label.eager = mode && mode->runs_single_op;
  if (work->group_of[node] != NO_INDEX) label.group = work->group_of[node];
  return label;
}

static bool label_line(const Assignment *work, const LineGraph *part) {
  LineGroups *line = line_groups(work->groups, part->line);
  for (size_t i = 0; i < part->region_owners.count; i++) {
    line->regions.items[i].group =
        label_of(work, part, (Owner){0, part->region_owners.items[i]}).group;
  }
  Label last = {0, false, NO_GROUP};
  for (size_t i = 0; i < part->owners.count; i++) {
    const Label label = label_of(work, part, part->owners.items[i]);
    if (label.group == last.group && label.eager == last.eager) continue;
    if (!array_push(&line->labels, label)) return false;
    last = label;
  }
  return true;
}

static bool assign(Assignment *work, const Roots *roots, bool are_iterations) {
  work->group_of = graph_new_marks(&work->graph);
  bool ok = work->group_of;
  for (Context context = 0; ok && context < CONTEXTS; context++) ok = spread_context(work, context);
  ok = ok && group_roots(work, roots, are_iterations) && group_cores_in_lockstep(work) &&
       link_groups(work);
  for (size_t i = 0; i < work->graph.notables.count; i++) {
    work->groups->has_user_roots |= work->graph.notables.items[i].level == -1;
  }
  for (size_t i = 0; ok && i < work->graph.lines.count; i++) {
    ok = label_line(work, &work->graph.lines.items[i]);
  }
  return ok;
}

bool assign_groups(Groups *groups, Error *err) {
  Assignment work = {.groups = groups};
  Roots roots = {0};
  bool are_iterations = false;
  const bool ok = graph_read(&work.graph, groups, err) &&
                  find_roots(&work.graph, &roots, &are_iterations, err) &&
                  (assign(&work, &roots, are_iterations) || fail_no_memory(err));
  array_free(&roots);
  graph_free(&work.graph);
  free(work.group_of);
  for (Context context = 0; context < CONTEXTS; context++) free(work.nearest[context]);
  buffer_free(&work.name);
  return ok;
}

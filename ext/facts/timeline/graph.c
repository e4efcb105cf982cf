#include "facts/timeline/graph.h"

#include "base/interrupt.h"
#include "base/parallel.h"

// A link with this many ends on both sides is taken for a reused id, and ignored.
enum { CROWDED_LINK = 64 };

typedef struct Reading {
  Graph *graph;
  const Groups *groups;
  bool follow_links;
} Reading;

// The ends that share a key. Each count stops at CROWDED_LINK.
typedef struct Junction {
  uint64_t key;
  uint32_t node;  // What its consumers hang on.
  uint8_t producers;
  uint8_t consumers;
  bool has_hub;
} Junction;

// There may be one for each kernel, so this is leaner than an IntMap: it never grows, and a slot
// holds only 1 + a place in `list`.
typedef struct Junctions {
  Junction *list;
  uint32_t count;
  uint32_t *slots;
  size_t mask;
  bool any_crowded;
} Junctions;

static bool may_have_roots(const EventRoles *own, const Plane *plane) {
  const uint32_t roles = ROLE_BIT(ROLE_EXECUTOR) | ROLE_BIT(ROLE_TRACE_CONTEXT) |
                         ROLE_BIT(ROLE_SESSION_BATCH) | ROLE_BIT(ROLE_PROCESS_BATCH) |
                         ROLE_BIT(ROLE_EAGER_EXECUTE);
  if (plane->line_count == 0) return false;
  if (plane_is_tpu(plane)) return plane_has_stat_name(plane, "_p");
  return (own->present & roles) || plane_has_stat_name(plane, "_r");
}

bool profile_may_have_roots(Profile *profile, bool *out, Error *err) {
  *out = false;
  for (size_t i = 0; !*out && i < profile->plane_count; i++) {
    Plane *plane = &profile->planes[i];
    EventRoles roles = {0};
    const bool ok =
        plane_load_names(plane, err) && (plane_is_tpu(plane) || roles_init(&roles, plane, err));
    *out = ok && may_have_roots(&roles, plane);
    free(roles.by_type);
    if (!ok) return false;
  }
  return true;
}

static bool choose_lines(Reading *reading) {
  const Profile *profile = reading->groups->profile;
  for (size_t p = 0; p < profile->plane_count; p++) {
    reading->follow_links |= may_have_roots(&reading->groups->planes[p].roles, &profile->planes[p]);
  }
  for (size_t p = 0; p < profile->plane_count; p++) {
    const Plane *plane = &profile->planes[p];
    for (const Line *line = plane->lines; line < plane->lines + plane->line_count; line++) {
      const bool wanted = plane_is_tpu(plane) ? line == reading->groups->planes[p].grouping_line
                                              : reading->follow_links && line->event_count > 0;
      if (wanted && !array_push(&reading->graph->lines, (LineGraph){.line = line})) return false;
    }
  }
  return true;
}

static bool read_line(void *context, size_t index, Error *err) {
  const Reading *reading = context;
  LineGraph *part = &reading->graph->lines.items[index];
  return line_graph_read(part, reading->groups, reading->follow_links, err);
}

static bool number_nodes(Graph *graph, Error *err) {
  size_t most_nodes = 0;  // Each link end could add a hub.
  for (size_t i = 0; i < graph->lines.count; i++) {
    LineGraph *part = &graph->lines.items[i];
    most_nodes += part->parents.count + part->links.count;
    if (most_nodes > UINT32_MAX / 4) {
      return fail(err, ERROR_TOO_LARGE, "%s: too many linked events to group into steps",
                  source_label(part->line->plane->profile->source));
    }
    part->first_node = graph->node_count;
    graph->node_count += (uint32_t)part->parents.count;
    if (!array_reserve(&graph->notables, part->notables.count)) return fail_no_memory(err);
    for (size_t n = 0; n < part->notables.count; n++) {
      part->notables.items[n].node += part->first_node;
      graph->notables.items[graph->notables.count++] = part->notables.items[n];
    }
    for (size_t n = 0; n < part->links.count; n++) part->links.items[n].node += part->first_node;
    array_free(&part->notables);
  }
  return true;
}

static uint32_t *find_slot(const Junctions *junctions, uint64_t key) {
  size_t at = hash_int(key) & junctions->mask;
  while (junctions->slots[at] && junctions->list[junctions->slots[at] - 1].key != key) {
    at = (at + 1) & junctions->mask;
  }
  return &junctions->slots[at];
}

static Junction *find_junction(const Junctions *junctions, uint64_t key) {
  const uint32_t slot = *find_slot(junctions, key);
  return slot ? &junctions->list[slot - 1] : NULL;
}

static bool count_producer(Graph *graph, Junctions *junctions, const Link *link) {
  (void)graph;
  if (link->end == LINK_CONSUMER) return true;
  uint32_t *slot = find_slot(junctions, link->key);
  if (!*slot) {
    junctions->list[junctions->count] = (Junction){link->key, link->node, .producers = 1};
    *slot = ++junctions->count;
    return true;
  }
  Junction *junction = &junctions->list[*slot - 1];
  junction->node = link->node;
  if (link->end == LINK_PRODUCER && junction->producers < CROWDED_LINK) junction->producers++;
  junctions->any_crowded |= junction->producers == CROWDED_LINK;
  return true;
}

static bool count_consumer(Graph *graph, Junctions *junctions, const Link *link) {
  (void)graph;
  Junction *junction = link->end == LINK_CONSUMER ? find_junction(junctions, link->key) : NULL;
  if (junction && junction->consumers < CROWDED_LINK) junction->consumers++;
  return true;
}

static bool connect(Graph *graph, Junctions *junctions, const Link *link) {
  Junction *junction = link->end == LINK_INITIATOR ? NULL : find_junction(junctions, link->key);
  if (!junction) return true;
  if (junction->producers >= CROWDED_LINK && junction->consumers >= CROWDED_LINK) return true;
  // Several producers meet in a node of their own, which keeps the edges as few as the ends.
  if (junction->producers > 1 && !junction->has_hub) {
    junction->node = graph->node_count++;
    junction->has_hub = true;
  }
  if (link->end == LINK_CONSUMER) {
    return array_push(&graph->edges, (Edge){junction->node, link->node});
  }
  return !junction->has_hub || array_push(&graph->edges, (Edge){link->node, junction->node});
}

typedef bool (*LinkPass)(Graph *graph, Junctions *junctions, const Link *link);

static bool pass_over_links(Graph *graph, Junctions *junctions, LinkPass pass, Error *err) {
  for (size_t i = 0; i < graph->lines.count; i++) {
    const LineGraph *part = &graph->lines.items[i];
    for (size_t n = 0; n < part->links.count; n++) {
      if (n % 4096 == 0 && !interrupt_check(err)) return false;
      if (!pass(graph, junctions, &part->links.items[n])) return fail_no_memory(err);
    }
  }
  return true;
}

static bool junctions_init(Junctions *junctions, const Graph *graph) {
  uint32_t ends = 0;
  for (size_t i = 0; i < graph->lines.count; i++)
    ends += (uint32_t)graph->lines.items[i].links.count;
  while (junctions->mask < ends + ends / 4) junctions->mask = 2 * junctions->mask + 1;
  junctions->slots = alloc_zeroed(junctions->mask + 1, sizeof *junctions->slots);
  junctions->list = alloc_zeroed(ends, sizeof *junctions->list);
  return junctions->slots && junctions->list;
}

static bool join_links(Graph *graph, Error *err) {
  Junctions junctions = {0};
  graph->first_hub = graph->node_count;
  const bool ok =
      (junctions_init(&junctions, graph) || fail_no_memory(err)) &&
      pass_over_links(graph, &junctions, count_producer, err) &&
      (!junctions.any_crowded || pass_over_links(graph, &junctions, count_consumer, err)) &&
      pass_over_links(graph, &junctions, connect, err);
  free(junctions.list);
  free(junctions.slots);
  for (size_t i = 0; i < graph->lines.count; i++) array_free(&graph->lines.items[i].links);
  return ok;
}

static bool join_nesting(Graph *graph) {
  for (size_t i = 0; i < graph->lines.count; i++) {
    LineGraph *part = &graph->lines.items[i];
    for (uint32_t n = 0; n < part->parents.count; n++) {
      if (part->parents.items[n] == NO_INDEX) continue;
      const Edge edge = {part->first_node + part->parents.items[n], part->first_node + n};
      if (!array_push(&graph->edges, edge)) return false;
    }
    array_free(&part->parents);
  }
  return true;
}

bool graph_read(Graph *graph, const Groups *groups, Error *err) {
  Reading reading = {graph, groups, false};
  return (choose_lines(&reading) || fail_no_memory(err)) &&
         parallel_for(graph->lines.count, read_line, &reading, err) && number_nodes(graph, err) &&
         join_links(graph, err) && (join_nesting(graph) || fail_no_memory(err));
}

bool graph_index(Graph *graph, Error *err) {
  uint32_t *starts = alloc_zeroed((size_t)graph->node_count + 1, sizeof *starts);
  graph->child_starts = starts;
  graph->children = alloc_zeroed(graph->edges.count, sizeof *graph->children);
  graph->queue = alloc_zeroed(2 * (size_t)graph->node_count, sizeof *graph->queue);
  if (!starts || !graph->children || !graph->queue) return fail_no_memory(err);

  const Edge *edges = graph->edges.items;
  for (size_t i = 0; i < graph->edges.count; i++) starts[edges[i].parent]++;
  for (uint32_t n = 0; n < graph->node_count; n++) starts[n + 1] += starts[n];
  for (size_t i = graph->edges.count; i > 0; i--) {
    graph->children[--starts[edges[i - 1].parent]] = edges[i - 1].child;
  }
  array_free(&graph->edges);
  return true;
}

uint32_t *graph_new_marks(const Graph *graph) {
  uint32_t *marks = alloc_zeroed(graph->node_count, sizeof *marks);
  return marks ? memset(marks, 0xff, graph->node_count * sizeof *marks) : NULL;
}

void graph_spread(const Graph *graph, uint32_t *marks, size_t count) {
  for (size_t head = 0; head < count; head++) {
    const uint32_t node = graph->queue[head];
    for (uint32_t i = graph->child_starts[node]; i < graph->child_starts[node + 1]; i++) {
      const uint32_t child = graph->children[i];
      if (marks[child] != NO_INDEX) continue;
      marks[child] = marks[node];
      graph->queue[count++] = child;
    }
  }
}

void graph_free(Graph *graph) {
  for (size_t i = 0; i < graph->lines.count; i++) line_graph_free(&graph->lines.items[i]);
  array_free(&graph->lines);
  array_free(&graph->notables);
  array_free(&graph->edges);
  free(graph->child_starts);
  free(graph->children);
  free(graph->queue);
}

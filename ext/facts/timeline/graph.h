// Which events led to which: nesting on a thread, and links between threads and devices.
// Only an event that takes part in a link or names a group is a node. Any other has one parent
// and so shares the fate of its nearest ancestor that is a node: its "owner".
#pragma once

#include "facts/timeline/grouping.h"
#include "facts/timeline/links.h"

typedef struct Link {
  uint64_t key;
  uint32_t node;
  LinkEnd end;
} Link;

// A node with something to say about groups. Absent numbers are NO_INT.
typedef struct Notable {
  const Line *line;
  int64_t start_ps;
  int64_t duration_ps;
  int64_t level;  // Any level, even 0, makes it a root.
  int64_t id;
  int64_t iter_num;
  int64_t step_num;
  Text graph_type;
  uint32_t node;
  uint32_t index;
  uint32_t type;
  EventRole role;
  bool runs_single_op;  // Of an EagerExecute.
} Notable;

// The events from `first` up to the next entry's belong to `node`, which may be NO_INDEX.
typedef struct Owner {
  uint32_t first;
  uint32_t node;
} Owner;

// One line's part of the graph, with nodes numbered from 0.
typedef struct LineGraph {
  const Line *line;
  uint32_t first_node;      // In the whole graph.
  ARRAY(uint32_t) parents;  // By node: the one it is nested in, or NO_INDEX.
  ARRAY(Link) links;
  ARRAY(Notable) notables;
  ARRAY(Owner) owners;
  ARRAY(uint32_t) region_owners;
  Arena texts;
} LineGraph;

typedef struct Edge {
  uint32_t parent;
  uint32_t child;
} Edge;

typedef struct Graph {
  ARRAY(LineGraph) lines;
  ARRAY(Notable) notables;  // In file order, with the whole graph's node numbers.
  ARRAY(Edge) edges;
  uint32_t node_count;
  uint32_t first_hub;  // Nodes from here on are no events: in each, the producers of a link meet.

  // After graph_index.
  uint32_t *child_starts;
  uint32_t *children;
  uint32_t *queue;  // Room for each node twice.
} Graph;

// graph_line.c. With `follow_links` off, a TPU's grouping line is read alone.
bool line_graph_read(LineGraph *part, const Groups *groups, bool follow_links, Error *err);
void line_graph_free(LineGraph *part);

// Reads the lines that can matter, on all cores, and joins them. More edges may be added.
bool graph_read(Graph *graph, const Groups *groups, Error *err);
bool graph_index(Graph *graph, Error *err);

// An array by node, all NO_INDEX; NULL when out of memory.
uint32_t *graph_new_marks(const Graph *graph);

// Passes the marks of the first `count` nodes in `graph->queue` on to their unmarked descendants,
// nearest first.
void graph_spread(const Graph *graph, uint32_t *marks, size_t count);

void graph_free(Graph *graph);

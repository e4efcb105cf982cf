// Reads one line into nodes and link ends.

#include "base/sort.h"
#include "facts/timeline/graph.h"

typedef struct Enclosing {
  int64_t start_ps;
  int64_t end_ps;
  uint32_t owner;
  bool is_node;  // It is its own owner.
} Enclosing;

typedef struct Reader {
  LineGraph *part;
  LinkReader links;
  ARRAY(Enclosing) stack;
  uint32_t next_index;  // Of the event that would continue the last entry of `owners`.
} Reader;

static bool add_node(LineGraph *part, uint32_t parent, uint32_t *number) {
  *number = (uint32_t)part->parents.count;
  return array_push(&part->parents, parent);
}

// Makes nodes of the events between the top of the stack and its owner, so that "the nearest
// ancestor" counts the same steps as in the full graph.
static bool promote_enclosing(Reader *reader) {
  Enclosing *stack = reader->stack.items;
  size_t first = reader->stack.count;
  while (first > 0 && !stack[first - 1].is_node && stack[first - 1].owner != NO_INDEX) first--;
  for (size_t i = first; i < reader->stack.count; i++) {
    if (!add_node(reader->part, stack[i - 1].owner, &stack[i].owner)) return false;
    stack[i].is_node = true;
  }
  return true;
}

// Puts the event inside the one that encloses it, and sets its owner.
static bool nest(Reader *reader, Enclosing *event) {
  while (reader->stack.count > 0 && (array_last(&reader->stack)->start_ps > event->start_ps ||
                                     array_last(&reader->stack)->end_ps < event->end_ps)) {
    reader->stack.count--;
  }
  if (event->is_node && !promote_enclosing(reader)) return false;
  event->owner = reader->stack.count > 0 ? array_last(&reader->stack)->owner : NO_INDEX;
  if (event->is_node && !add_node(reader->part, event->owner, &event->owner)) return false;
  return array_push(&reader->stack, *event);
}

static bool set_owner(Reader *reader, uint32_t index, uint32_t node) {
  LineGraph *part = reader->part;
  const bool continues = part->owners.count > 0 && index == reader->next_index &&
                         array_last(&part->owners)->node == node;
  reader->next_index = index + 1;
  return continues || array_push(&part->owners, (Owner){index, node});
}

static bool add_links(LineGraph *part, const EventLinks *links, uint32_t node) {
  for (size_t i = 0; i < links->count; i++) {
    const Link link = {links->items[i].key, node, links->items[i].end};
    if (!array_push(&part->links, link)) return false;
  }
  return true;
}

static int64_t signed_or_unknown(const Stat *stat) {
  return stat->kind == STAT_ABSENT ? NO_INT : stat_signed(stat);
}

static int64_t root_level(EventRole role, const Stat *level) {
  if (role == ROLE_PROCESS_BATCH) return 2;
  if (role == ROLE_SESSION_BATCH) return 1;
  return level->kind == STAT_ABSENT && role == ROLE_TRACE_CONTEXT ? 1 : signed_or_unknown(level);
}

static bool is_notable(EventRole role, const Stat *stats) {
  return root_level(role, &stats[ROOT_LEVEL]) != NO_INT || role == ROLE_EXECUTOR ||
         role == ROLE_EAGER_EXECUTE || role == ROLE_DATASET_FUNCTION ||
         stats[ITER_NUM].kind != STAT_ABSENT || stats[STEP_NUM].kind != STAT_ABSENT ||
         stats[GRAPH_TYPE].kind != STAT_ABSENT;
}

static bool add_notable(LineGraph *part, const Scan *scan, EventRole role, uint32_t node) {
  const Stat *stats = scan->stats;
  Notable notable = {
      .line = scan->line,
      .start_ps = scan->event.start_ps,
      .duration_ps = scan->event.duration_ps,
      .level = plane_is_tpu(scan->line->plane) ? NO_INT : root_level(role, &stats[ROOT_LEVEL]),
      .id = signed_or_unknown(&stats[ID]),
      .iter_num = signed_or_unknown(&stats[ITER_NUM]),
      .step_num = signed_or_unknown(&stats[STEP_NUM]),
      .graph_type = stat_text(&stats[GRAPH_TYPE]),
      .node = node,
      .index = scan->event.index,
      .type = scan->event.type,
      .role = role,
      .runs_single_op = signed_or_unknown(&stats[IS_FUNC]) == 0,
  };
  return arena_keep(&part->texts, &notable.graph_type) && array_push(&part->notables, notable);
}

static bool read_event(Reader *reader, const Scan *scan) {
  const Event *event = &scan->event;
  const EventRole role = reader->links.roles[event->type];
  const bool notable = is_notable(role, scan->stats);
  const EventLinks links = event_links(&reader->links, scan);
  Enclosing self = {event->start_ps, event->start_ps + event->duration_ps, NO_INDEX,
                    .is_node = notable || links.count > 0};
  if (stat_signed(&scan->stats[IS_ASYNC]) == 0) {
    if (!nest(reader, &self)) return false;
  } else if (self.is_node && !add_node(reader->part, NO_INDEX, &self.owner)) {
    return false;
  }
  return add_links(reader->part, &links, self.owner) &&
         (!notable || add_notable(reader->part, scan, role, self.owner)) &&
         set_owner(reader, event->index, self.owner);
}

// Reads the regions that come before `event`, or all that are left if it is NULL.
static bool read_regions(Reader *reader, const Regions *regions, const Event *event) {
  for (size_t i = reader->part->region_owners.count; i < regions->count; i++) {
    const Region *region = &regions->items[i];
    if (event && region_follows(region, event)) break;
    Enclosing self = {region->start_ps, region->start_ps + region->duration_ps, NO_INDEX, false};
    if (!nest(reader, &self) || !array_push(&reader->part->region_owners, self.owner)) return false;
  }
  return true;
}

static int compare_owners(const void *left, const void *right) {
  return COMPARE(((const Owner *)left)->first, ((const Owner *)right)->first);
}

static bool read_thread(Reader *reader, const Regions *regions, Error *err) {
  const Line *line = reader->part->line;
  SortedScan sorted = {0};
  bool ok = true;
  if (regions->count > 0) {
    ok = sorted_scan_start(&sorted, line, &reader->links.picker, err);
  } else {
    scan_line(&sorted.scan, line, &reader->links.picker, err);
  }
  while (ok && sorted_scan_next(&sorted)) {
    ok = (read_regions(reader, regions, &sorted.scan.event) && read_event(reader, &sorted.scan)) ||
         fail_no_memory(err);
  }
  if (ok && sorted.order) ok = array_sort_long(&reader->part->owners, compare_owners, err);
  return sorted_scan_finish(&sorted) && ok &&
         (read_regions(reader, regions, NULL) || fail_no_memory(err));
}

// Each event of a TPU's grouping line is a node, and a root if nothing else turns out to be.
static bool read_grouping_line(Reader *reader, Error *err) {
  LineGraph *part = reader->part;
  Scan scan = {0};
  scan_line(&scan, part->line, &reader->links.picker, err);
  bool ok = true;
  while (ok && scan_next(&scan)) {
    const EventLinks links = event_links(&reader->links, &scan);
    uint32_t node = 0;
    ok = (add_node(part, NO_INDEX, &node) && add_links(part, &links, node) &&
          add_notable(part, &scan, ROLE_IMPLICIT_ROOT, node) &&
          set_owner(reader, scan.event.index, node)) ||
         fail_no_memory(err);
  }
  return scan_finish(&scan) && ok;
}

// An event of another TPU line lends its links to the grouping event that includes it.
static bool lend_links(Reader *reader, const Line *line, Error *err) {
  LineGraph *part = reader->part;
  const Notable *parent = part->notables.items;
  const Notable *end = parent + part->notables.count;
  Scan scan = {0};
  scan_line(&scan, line, &reader->links.picker, err);
  bool ok = true;
  while (ok && scan_next(&scan)) {
    const Event *event = &scan.event;
    while (parent < end && parent->start_ps + parent->duration_ps <= event->start_ps) parent++;
    if (parent == end) break;
    if (parent->start_ps <= event->start_ps &&
        event->start_ps + event->duration_ps <= parent->start_ps + parent->duration_ps) {
      const EventLinks links = event_links(&reader->links, &scan);
      ok = add_links(part, &links, parent->node) || fail_no_memory(err);
    }
  }
  return scan_finish(&scan) && ok;
}

static bool read_tpu(Reader *reader, bool follow_links, Error *err) {
  const Line *grouping_line = reader->part->line;
  const Plane *plane = grouping_line->plane;
  bool ok = read_grouping_line(reader, err);
  for (size_t i = 0; ok && follow_links && i < plane->line_count; i++) {
    if (&plane->lines[i] != grouping_line) ok = lend_links(reader, &plane->lines[i], err);
  }
  return ok;
}

bool line_graph_read(LineGraph *part, const Groups *groups, bool follow_links, Error *err) {
  const Plane *plane = part->line->plane;
  Reader reader = {.part = part};
  const bool ok =
      link_reader_init(&reader.links, plane, &plane_groups(groups, plane)->roles, err) &&
      (plane_is_tpu(plane) ? read_tpu(&reader, follow_links, err)
                           : read_thread(&reader, line_regions(groups, part->line), err));
  stat_picker_free(&reader.links.picker);
  array_free(&reader.stack);
  return ok;
}

void line_graph_free(LineGraph *part) {
  array_free(&part->parents);
  array_free(&part->links);
  array_free(&part->notables);
  array_free(&part->owners);
  array_free(&part->region_owners);
  arena_free(&part->texts);
}

#include "facts/timeline/links.h"

#include "base/number.h"

static const char *const stat_names[LINK_STAT_COUNT] = {
    [PRODUCER_TYPE] = "_pt",
    [PRODUCER_ID] = "_p",
    [CONSUMER_TYPE] = "_ct",
    [CONSUMER_ID] = "_c",
    [CONSUMER_PROCESS] = "_pid",
    [CORRELATION_ID] = "correlation_id",
    [ID] = "id",
    [ITER_NUM] = "iter_num",
    [DEVICE_ORDINAL] = "device_ordinal",
    [QUEUE_ID] = "queue_id",
    [RUN_ID] = "run_id",
    [CORE_TYPE] = "core_type",
    [REQUEST_ID] = "request_id",
    [QUEUE_ADDRESS] = "queue_addr",
    [ROOT_LEVEL] = "_r",
    [IS_ASYNC] = "_a",
    [IS_FUNC] = "is_func",
    [STEP_NUM] = "step_num",
    [GRAPH_TYPE] = "graph_type",
};

// The value of `_pt` and `_ct` for a link that may cross processes.
enum { CONTEXT_TPU_LAUNCH = 12 };

typedef enum KeySpace {
  KEY_CONTEXT = 1,
  KEY_KERNEL,
  KEY_GET_NEXT,
  KEY_TPU_EXECUTE,
  KEY_TPU_REQUEST,
  KEY_TPU_PROGRAM,
} KeySpace;

#define NO_PROCESS UINT64_MAX

// Like XProf, we know a link by a 64-bit digest of its parts. This one is the same in every
// process.
static uint64_t digest(KeySpace space, uint64_t a, uint64_t b, uint64_t c, uint64_t d) {
  const uint64_t parts[] = {a, b, c, d};
  uint64_t key = space;
  for (size_t i = 0; i < COUNT_OF(parts); i++) {
    key = hash_mix(key ^ 0x243f6a8885a308d3U, 0x9e3779b97f4a7c15U) ^ parts[i];
  }
  return key;
}

static bool has(const Stat *stats, int name) { return stats[name].kind != STAT_ABSENT; }
static uint64_t bits(const Stat *stats, int name) { return (uint64_t)stat_integer(&stats[name]); }

static void add(EventLinks *links, LinkEnd end, uint64_t key) {
  links->items[links->count].key = key;
  links->items[links->count++].end = end;
}

static uint64_t context_key(int64_t type, uint64_t id, uint64_t process) {
  if (type == CONTEXT_TPU_LAUNCH) process = NO_PROCESS;
  return digest(KEY_CONTEXT, (uint64_t)type, id, process, 0);
}

static void add_program_link(EventLinks *links, LinkEnd end, uint64_t device, EventRole role,
                             const Stat *stats) {
  if (!has(stats, QUEUE_ID) || !has(stats, RUN_ID)) return;
  add(links, end,
      digest(KEY_TPU_PROGRAM, device, bits(stats, QUEUE_ID), bits(stats, CORE_TYPE),
             role_run_id(role, bits(stats, RUN_ID))));
}

// The links that older runtimes left implicit. One takes the place of the event's own on that side.
static void add_implied_link(EventLinks *links, const LinkReader *reader, const Scan *scan) {
  const Stat *stats = scan->stats;
  const EventRole role = reader->roles[scan->event.type];
  const bool produces =
      role == ROLE_EXECUTOR || role == ROLE_ENQUEUE_REQUEST || role == ROLE_ENQUEUE_PROGRAM;
  const LinkEnd end = produces ? LINK_PRODUCER : LINK_CONSUMER;
  if (role == ROLE_EXECUTOR || role == ROLE_TPU_EXECUTE) {
    if (!has(stats, ID) || !has(stats, ITER_NUM)) return;
    add(links, end,
        digest(KEY_TPU_EXECUTE, reader->process, bits(stats, ID), bits(stats, ITER_NUM), 0));
  } else if (role == ROLE_ENQUEUE_REQUEST || role == ROLE_REQUEST) {
    if (!has(stats, REQUEST_ID) || !has(stats, QUEUE_ADDRESS)) return;
    add(links, end,
        digest(KEY_TPU_REQUEST, reader->process, bits(stats, QUEUE_ADDRESS),
               bits(stats, REQUEST_ID), 0));
  } else if (role == ROLE_ENQUEUE_PROGRAM || role == ROLE_COMPLETE_CALLBACKS) {
    if (!has(stats, DEVICE_ORDINAL)) return;
    add_program_link(links, end, bits(stats, DEVICE_ORDINAL), role, stats);
  } else if (reader->tensor_core != NO_INT && has(stats, RUN_ID) &&
             text_is(scan->line->name, "XLA Modules")) {
    add_program_link(links, end, (uint64_t)reader->tensor_core, ROLE_NONE, stats);
  }
}

static void add_context_links(EventLinks *links, const LinkReader *reader, const Stat *stats) {
  const bool implies_producer = links->count > 0 && links->items[0].end == LINK_PRODUCER;
  const bool implies_consumer = links->count > 0 && !implies_producer;
  if (!implies_producer && has(stats, PRODUCER_TYPE) && has(stats, PRODUCER_ID)) {
    add(links, LINK_PRODUCER,
        context_key(stat_signed(&stats[PRODUCER_TYPE]), bits(stats, PRODUCER_ID), reader->process));
  }
  if (!implies_consumer && has(stats, CONSUMER_TYPE) && has(stats, CONSUMER_ID)) {
    const uint64_t process =
        has(stats, CONSUMER_PROCESS) ? (uint32_t)bits(stats, CONSUMER_PROCESS) : reader->process;
    add(links, LINK_CONSUMER,
        context_key(stat_signed(&stats[CONSUMER_TYPE]), bits(stats, CONSUMER_ID), process));
  }
}

EventLinks event_links(const LinkReader *reader, const Scan *scan) {
  const Stat *stats = scan->stats;
  const EventRole role = reader->roles[scan->event.type];
  EventLinks links;
  links.count = 0;
  add_implied_link(&links, reader, scan);
  add_context_links(&links, reader, stats);
  if (role == ROLE_EXECUTOR || role == ROLE_GET_NEXT) {
    if (!has(stats, ID) || !has(stats, ITER_NUM)) return links;
    add(&links, role == ROLE_EXECUTOR ? LINK_INITIATOR : LINK_CONSUMER,
        digest(KEY_GET_NEXT, bits(stats, ID), bits(stats, ITER_NUM), 0, 0));
  } else if (has(stats, CORRELATION_ID) && role_allows_kernel(role)) {
    add(&links, reader->is_host ? LINK_INITIATOR : LINK_CONSUMER,
        digest(KEY_KERNEL, bits(stats, CORRELATION_ID), 0, 0, 0));
  }
  return links;
}

bool link_reader_init(LinkReader *reader, const Plane *plane, const EventRoles *roles, Error *err) {
  const Stat process = plane_stat(plane, "process_id");
  *reader = (LinkReader){
      .roles = roles->by_type,
      .process = process.kind == STAT_ABSENT ? NO_PROCESS : (uint32_t)stat_integer(&process),
      .is_host = text_is(plane->name, "/host:CPU"),
  };
  if (plane->kind != PLANE_TPU ||
      !text_to_int(text_after_last(plane->name, ":"), &reader->tensor_core)) {
    reader->tensor_core = NO_INT;
  }
  return stat_picker_init(&reader->picker, plane, stat_names, LINK_STAT_COUNT, err);
}

// The ends of the links that an event takes part in. Ends with equal keys belong together.
#pragma once

#include "facts/timeline/roles.h"
#include "xspace/scan.h"

// The stats that a LinkReader picks.
enum {
  PRODUCER_TYPE,
  PRODUCER_ID,
  CONSUMER_TYPE,
  CONSUMER_ID,
  CONSUMER_PROCESS,
  CORRELATION_ID,
  ID,
  ITER_NUM,
  DEVICE_ORDINAL,
  QUEUE_ID,
  RUN_ID,
  CORE_TYPE,
  REQUEST_ID,
  QUEUE_ADDRESS,
  ROOT_LEVEL,
  IS_ASYNC,
  IS_FUNC,
  STEP_NUM,
  GRAPH_TYPE,
  LINK_STAT_COUNT,
};

typedef enum LinkEnd {
  LINK_PRODUCER,   // Every producer is a parent of every consumer with its key.
  LINK_INITIATOR,  // The same, but only the last one with a key counts.
  LINK_CONSUMER,
} LinkEnd;

typedef struct EventLinks {
  struct {
    uint64_t key;
    LinkEnd end;
  } items[3];
  size_t count;
} EventLinks;

typedef struct LinkReader {
  StatPicker picker;  // For the caller to free.
  const uint8_t *roles;
  uint64_t process;
  int64_t tensor_core;  // NO_INT on other planes.
  bool is_host;
} LinkReader;

bool link_reader_init(LinkReader *reader, const Plane *plane, const EventRoles *roles, Error *err);

// The scan must use the reader's picker.
EventLinks event_links(const LinkReader *reader, const Scan *scan);

// Whether an op computes, communicates or copies: judged by what it is, and only then by a name.
#pragma once

#include "facts/activity.h"
#include "facts/time/occupancy.h"

// What is unknown is NO_INT.
typedef struct Message {
  const char *kind;  // "all-reduce", "send", "host-offload"...; NULL if the op is no collective.
  int64_t operand_bytes;
  int64_t group_size;
  int64_t device_count;  // Of the whole program.
} Message;

typedef struct OpRole {
  WorkKind kind;  // WORK_NONE for an op that only waits for the input pipeline.
  bool opaque;    // It may run any kernel, so the kernels' names decide.
  Message message;
  // An asynchronous collective lasts from its start op to its done op, if both have events.
  bool has_done;
  uint32_t start_op;  // Of a done op; else NO_INDEX.
} OpRole;

// One for each of the activity's ops, for the caller to free. NULL on failure.
OpRole *op_roles(Profile *profile, const Activity *activity, Error *err);

// For a kernel of an opaque op.
WorkKind kernel_work_kind(Text name);

// The collective that a communication kernel's name suggests, or "other".
const char *kernel_collective_kind(Text name);

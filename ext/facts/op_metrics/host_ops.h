// XProf's records of the framework ops that ran on a host's threads.
#pragma once

#include "xspace/profile.h"

typedef struct HostOp {
  uint32_t index;  // In `list`.
  int64_t stage;   // Of an input pipeline stage, or 0. With the name it identifies the op.
  Text name;
  Text type;
  int64_t occurrences;
  int64_t time_ps;
  int64_t self_ps;
  bool is_eager;
} HostOp;

typedef struct HostOps {
  ARRAY(HostOp) list;
  bool has_threads;
  int64_t total_ps;  // Over the threads: each one's first op to its last.
  int64_t op_ps;
  // Over each InfeedEnqueue op that another follows on its thread.
  int64_t infeed_enqueue_ps;
  int64_t infeed_interval_ps;
  Interner texts;
  Interner keys;
} HostOps;

const HostOps *host_ops_of(Profile *profile, Error *err);

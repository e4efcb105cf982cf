// What XProf makes of an event because of its name.
#pragma once

#include "xspace/plane.h"

typedef enum EventRole {
  ROLE_NONE,
  ROLE_RUNTIME,  // Well known, with no part of its own.
  ROLE_HIDDEN,   // Left out of traces.
  ROLE_TF_OP,
  ROLE_LOOP_OP,
  ROLE_IMPLICIT_ROOT,  // As a root, it does not lend its name to the group.
  ROLE_EXECUTOR,       // The same, and it runs an iteration of a graph.
  ROLE_TRACE_CONTEXT,
  ROLE_SESSION_BATCH,
  ROLE_PROCESS_BATCH,
  ROLE_EAGER_EXECUTE,
  ROLE_DATASET_FUNCTION,
  ROLE_GET_NEXT,
  ROLE_TPU_EXECUTE,
  ROLE_ENQUEUE_REQUEST,
  ROLE_REQUEST,
  ROLE_ENQUEUE_PROGRAM,
  ROLE_ENQUEUE_CONTINUATION,
  ROLE_COMPLETE_CALLBACKS,
  ROLE_START_REGION,
  ROLE_STOP_REGION,
} EventRole;

#define ROLE_BIT(role) (1U << (role))

typedef struct EventRoles {
  uint8_t *by_type;
  uint32_t present;  // The ROLE_BIT of each that the plane's dictionary has.
} EventRoles;

// The plane must be loaded. The caller frees `by_type`.
bool roles_init(EventRoles *roles, const Plane *plane, Error *err);

// Whether a `correlation_id` makes the event a kernel, or on the host its launch.
static inline bool role_allows_kernel(EventRole role) { return role == ROLE_NONE; }

static inline bool role_has_host_run_id(EventRole role) {
  return role == ROLE_ENQUEUE_PROGRAM || role == ROLE_ENQUEUE_CONTINUATION ||
         role == ROLE_COMPLETE_CALLBACKS;
}

// The host's counter of programs is wider than the TPU's, so XProf cuts it to match.
static inline uint64_t role_run_id(EventRole role, uint64_t run_id) {
  return role_has_host_run_id(role) ? run_id & ((1U << 27) - 1) : run_id;
}

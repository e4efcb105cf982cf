// What XProf's step and duty cycle figures need to know about the ops of a TPU plane.
#pragma once

#include "facts/step_db/step_db.h"

typedef struct TpuOpKind {
  CoreActivity activity;
  bool is_op;  // It has a program and a symbol; else its time belongs to nothing.
  bool has_category;
  bool is_custom_call;  // If so, the next three say whether it is known to do any work.
  bool has_flops;
  bool has_model_flops;
  bool uses_interconnect;
} TpuOpKind;

// By event type, for the caller to free. NULL on failure.
TpuOpKind *tpu_op_kinds(const Plane *plane, Error *err);

// Some ops only wait, whatever category the compiler gave them. Within steps XProf tells them by
// name and files them under "async-done".
bool tpu_op_counts_as_wait(Text name, Text category);

// Whether a core that is doing this only waits for something else.
static inline bool is_off_duty(CoreActivity activity) {
  return activity >= CORE_STALL && activity <= CORE_HOST_RECV;
}

static inline bool is_tpu_core(const Plane *plane) {
  return plane->kind == PLANE_TPU || plane->kind == PLANE_SPARSE_CORE;
}

// From an event of a GPU or of a CPU to its device and op, as activity.h worked them out.
#pragma once

#include "facts/activity.h"

typedef struct EventOp {
  const ActiveDevice *device;  // Both are NULL for an event that executes no op.
  const Op *op;
} EventOp;

typedef struct EventOps EventOps;

const EventOps *event_ops_of(Profile *profile, Error *err);

EventOp event_op(const EventOps *ops, const Line *line, uint32_t index);

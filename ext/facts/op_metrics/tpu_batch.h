// The events of one chunk of a TPU's op line, decoded but not yet nested.
#pragma once

#include "facts/op_metrics/tpu_events.h"
#include "xspace/briefs.h"

typedef ARRAY(TpuEvent) TpuEvents;

// It starts zeroed, and can be filled again and again, with the same picker.
typedef struct TpuBatch {
  TpuEvents events;
  bool is_sorted;
  ARRAY(TpuExtras) extras;
  Scan scan;
  Layouts *layouts;
} TpuBatch;

bool tpu_event_picker_init(StatPicker *picker, const Plane *plane, Error *err);

// With `groups`, events that have none are left out.
bool tpu_batch_fill(TpuBatch *batch, Piece piece, const StatPicker *picker, const Groups *groups,
                    Error *err);
void tpu_batch_free(TpuBatch *batch);

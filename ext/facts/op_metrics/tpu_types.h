// What a TPU plane's event types say about their ops. The runtime has done the cost analysis.
#pragma once

#include "facts/op_metrics/op_metrics.h"

typedef struct TpuOpType {
  bool is_op;       // Without a program and a symbol other than the root's, XProf keeps no record.
  OpRecord record;  // With the cost of one occurrence, and no times.
} TpuOpType;

bool tpu_type_picker_init(StatPicker *picker, const Plane *plane, Error *err);
TpuOpType tpu_type_describe(const StatPicker *picker, uint32_t type);

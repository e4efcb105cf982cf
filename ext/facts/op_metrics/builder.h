// What the builders of op records, one for each kind of device, share.
#pragma once

#include "facts/op_metrics/op_metrics.h"
#include "hlo/cost.h"

// Adds a record's quantities to the one with its parent, program and name, which it starts if
// there is none. Its texts must live as long as the profile. NO_INDEX when out of memory.
uint32_t op_metrics_add(OpMetrics *metrics, const OpRecord *record);

// Counts a device whose events cover `extent_ps`, of which ops took `op_ps`.
void op_metrics_close_device(OpMetrics *metrics, int64_t op_ps, int64_t extent_ps);

OpRecord op_record_new(ProgramId program, Text name);

// Gives a record that has the cost of one occurrence these times, and the cost of them all.
void op_record_repeat(OpRecord *record, const OpTimes *times);

// A record with the texts of an instruction, and XProf's cost of one execution.
bool op_record_of_instruction(OpMetrics *metrics, ProgramId program,
                              const HloInstruction *instruction, HloSpeedups speedups,
                              OpRecord *out, Error *err);

bool add_tpu_ops(OpMetrics *metrics, Profile *profile, Error *err);
bool add_gpu_ops(OpMetrics *metrics, Profile *profile, Error *err);
bool add_cpu_ops(OpMetrics *metrics, Profile *profile, Error *err);

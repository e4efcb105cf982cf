// The work in each of XProf's steps, for the roofline. XProf knows it for TPUs only; we add
// XLA:CPU.
#pragma once

#include "facts/op_metrics/op_metrics.h"

// Each step has two, for its ops that feed data and for the others.
typedef struct StepCost {
  int64_t group;
  bool is_feed;
  int64_t total_ps;  // Over the devices: the step's duration, or the op time. 0 for the feeds.
  int64_t time_ps;   // Of the ops.
  OpCost cost;       // Of those that are not mere containers.
} StepCost;

typedef ARRAY(StepCost) StepCosts;

const StepCosts *step_costs_of(Profile *profile, Error *err);

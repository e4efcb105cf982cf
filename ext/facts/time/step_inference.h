// Steps for a profile without markers.
#pragma once

#include "facts/time/executions.h"
#include "facts/time/steps.h"

// Each execution of the program that takes most time is a step, together with the programs that
// always come just before and after it. These steps end with their work.
bool infer_work(const Executions *executions, StepList *out, Error *err);

// The same steps, each lasting until the next one starts.
bool infer_steps(const Executions *executions, StepList *out, Error *err);

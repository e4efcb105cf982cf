// Steps that a device's own plane records.
#pragma once

#include "facts/time/steps.h"
#include "facts/timeline/groups.h"

// The plane's "Steps" line, or NULL if it has no events there.
const Line *step_line(const Plane *plane);

// A step for each event of a "Steps" line, or for each run of events under one host annotation.
bool steps_on_line(const Groups *groups, const Line *line, StepList *out, Error *err);

// A step for each run of a TPU's modules that one host annotation launched.
bool annotated_modules(const Groups *groups, const Line *line, StepList *out, Error *err);

// Steps that the profiled program or its runtime marked.
#pragma once

#include "facts/time/steps.h"

// The host's step annotations, in order of their start, with no device.
bool host_markers(Profile *profile, StepList *out, Error *err);

// The marked steps of one device; none if no marker can be tied to its work.
bool marked_steps(Profile *profile, const Activity *activity, const ActiveDevice *device,
                  StepRange markers, StepList *out, Error *err);

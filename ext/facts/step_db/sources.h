// Where steps come from on each kind of machine. Each needs `groups->any`.
#pragma once

#include "facts/step_db/drafts.h"
#include "facts/timeline/groups.h"

// From "/host:CPU". Step names are copied into `arena`.
bool draft_host_steps(Profile *profile, const Groups *groups, Drafts *drafts, Arena *arena,
                      Error *err);

// Whether "/host:CPU" names any event that waits for input or sends it. Reads no event.
bool host_may_feed_input(const Profile *profile);

// From all GPUs together.
bool draft_gpu_steps(Profile *profile, const Groups *groups, Drafts *drafts, Error *err);

bool add_tpu_steps(Profile *profile, const Groups *groups, StepDb *db, Error *err);

// When a TPU core is busy, as XProf's duty cycle has it: whenever its innermost op is not waiting.
#pragma once

#include "facts/step_db/stretches.h"
#include "xspace/profile.h"

// A zeroed one is empty. It can take in several cores.
typedef struct Busy {
  bool any;
  Stretch window;  // From the first op or module to the last.
  Stretches certain;
  Stretches doubtful;  // Custom calls that report no FLOPs and no use of the interconnect.
} Busy;

// The plane must be loaded.
bool busy_add_core(Busy *busy, const Plane *plane, Error *err);

// Seals both sets.
bool busy_seal(Busy *busy, Error *err);

void busy_free(Busy *busy);

// The Python stacks of a module.
#pragma once

#include "hlo/module.h"

// Fills `module->frames` from its proto. False when out of memory.
bool hlo_link_frames(HloModule *module);

// What the XLA inside XProf 2.24.4 cannot read in modules from other versions of XLA. The views
// that mirror XProf lose the same things; nothing else does.
#pragma once

#include "hlo/collective.h"

// Without the iota lists that JAX 0.8 and older write.
HloGroups hlo_groups_in_xprof(const HloInstruction *instruction);

// Why XProf gives every op of the module 0 FLOPs and 0 bytes; NULL if it does not.
const char *hlo_why_uncosted(const HloModule *module);

// What this processor is good at.
#pragma once

#include <stdbool.h>

// Whether it has both, with a `pext` worth using. XPROF_PORTABLE=1 says no, to test the other path.
bool cpu_has_avx2_and_bmi2(void);

// An XSpace, through every view.
#include "driver.h"

void fuzz_one(Text input) { fuzz_profile(input, SELECT_ALL_OF("view", "true")); }

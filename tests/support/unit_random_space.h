// Valid XSpaces that no collector would write: fields shuffled, repeated, missing and unknown;
// ids negative, huge, reused and dangling; lines of several chunks; events larger than a chunk.
#pragma once

#include "base/arena.h"

enum { RANDOM_STAT_NAME_COUNT = 6 };
extern const char *const random_stat_names[RANDOM_STAT_NAME_COUNT];

// The same seed gives the same bytes. They live in `arena`.
Text random_space(uint64_t seed, Arena *arena);

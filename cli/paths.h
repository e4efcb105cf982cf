// Questions about the paths on a command line.
#pragma once

#include "source/folders.h"  // For path_exists.

// Whether both exist and lead to one file, which a command must not both read and replace.
bool is_same_file(const char *a, const char *b);

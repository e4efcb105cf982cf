// Questions about the paths on a command line.
#pragma once

#include <stdbool.h>

bool path_exists(const char *path);

// Whether both exist and lead to one file, which a command must not both read and replace.
bool is_same_file(const char *a, const char *b);

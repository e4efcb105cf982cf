// The commands that the Python package serves.
#pragma once

#include "command.h"

// They have only a name and a summary. Ends with NULL.
extern const Command *const python_commands[];

// Hands a command and its arguments to `python -m sqlite_xprof`. Returns only to fail.
bool run_in_python(char *const *words, Error *err);

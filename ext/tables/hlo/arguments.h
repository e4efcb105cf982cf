// The arguments of the SQL functions that print a module. NULL stands for one that is left out.
#pragma once

#include "tables/hlo/module_walk.h"

// Finds the module that the first two arguments name: a run, needed if several are open, and
// "name(id)", an id or a name. Of several that fit, it takes the largest. Fails unless it is
// intact.
bool module_of_call(const Call *call, ModuleWalk *walk, Error *err);

bool text_argument(const Call *call, int index, Text *text, Error *err);
int64_t integer_argument(const Call *call, int index, int64_t otherwise);

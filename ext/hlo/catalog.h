// The modules of a profile, decoded on first use. Hosts that hold the same bytes share one module,
// which lives as long as any of their profiles. Everything here is thread-safe.
#pragma once

#include "hlo/module.h"
#include "xspace/programs.h"

// A module that is absent or damaged is no failure: `*module` is then NULL.
bool hlo_module_of(Profile *profile, ProgramId id, const HloModule **module, Error *err);

// Why the proto of a program does not decode; NULL if it does, or if the profile has none.
bool hlo_module_problem(Profile *profile, ProgramId id, const char **problem, Error *err);

// Decodes these programs on all cores, so that hlo_module_of finds them ready. Ids may repeat.
bool hlo_modules_load(Profile *profile, const ProgramId *ids, size_t count, Error *err);

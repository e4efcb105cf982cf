// A part of a module as a Graphviz graph.
#pragma once

#include "hlo/module.h"

typedef struct HloGraph {
  const HloModule *module;
  // The name of a computation, to draw it whole, or of an instruction, to draw its neighbourhood.
  // Case and a leading % do not matter.
  Text centre;
  int64_t width;          // How many steps from the instruction the neighbourhood reaches.
  bool merges_fusions;    // A fusion is one box, without its instructions.
  const double *self_us;  // For each instruction of the module; 0 if it did not run.
} HloGraph;

// Fails with ERROR_USAGE if nothing has that name.
bool hlo_print_dot(Buffer *out, const HloGraph *graph, Error *err);

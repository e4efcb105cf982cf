// Which events may start a group.
#pragma once

#include "facts/timeline/graph.h"

typedef ARRAY(const Notable *) Roots;

// In the order in which they get ids: the iterations of TensorFlow's loops if there are any, else
// the outermost marked events. It indexes the graph.
bool find_roots(Graph *graph, Roots *roots, bool *are_iterations, Error *err);

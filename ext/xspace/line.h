// Reads a line's own fields and finds its events, hopping over them by their lengths.
#pragma once

#include "xspace/plane.h"

// Fills a line of which only the plane, offset and extent are set, all but `origin_ps`.
bool line_outline(Line *line, Error *err);
void line_free(Line *line);

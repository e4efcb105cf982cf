// Hosts that each start their own capture name their folders by their own clocks, so that one run
// can end up in several folders.
#pragma once

#include "facts/diagnostics/report.h"
#include "source/discover.h"

// Looks among `others` for runs that were captured at the same time, and suggests a pattern.
bool check_siblings(const RunFiles *run, const Discovery *others, Report *report, Error *err);

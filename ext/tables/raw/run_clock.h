// A run's axis: its zero is that of the host that started first.
#pragma once

#include "facts/clock.h"
#include "tables/adapter/connection.h"

// The earliest start and the latest stop that the hosts tell of.
bool run_clock(const Run *run, Clock *clock, Error *err);

// From one Unix time to another. NO_INT if either is, or if they are over 106 days apart.
int64_t picoseconds_between(int64_t from_ns, int64_t to_ns);

// The Riegeli container, in which continuous profiling writes several XSpaces of one host.
#pragma once

#include "base/array.h"
#include "source/expansion.h"

#define RIEGELI_MAGIC "\x83\xaf\x70\xd1\x0d\x88\x4a\x3f"

// Where each record ends, and so where the next starts.
typedef ARRAY(uint64_t) RecordEnds;

// Writes the records one after the other, checking every hash; empty ones are left out. After a
// failure, `ends` has the records of the chunks before the bad one.
bool riegeli_expand(Feed *feed, Expansion *expansion, RecordEnds *ends, Error *err);

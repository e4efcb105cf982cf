// Folds the XSpaces of a riegeli file into one, so that nothing else needs to know of records.
//
// Planes are matched by name and lines by id. Each record numbers its event types and stat names in
// its own way, so those are matched by name and renumbered.
#pragma once

#include "source/riegeli.h"

// A temporary source for the caller to close.
Source *merge_records(Source *records, const RecordEnds *ends, Error *err);

// Resolves ids in a plane that protobuf-c decoded, in the plainest way.
#pragma once

#include "proto/xplane.pb-c.h"

// An unknown id gives an empty entry; of two entries with one key the later wins.
const Xplane__EventMetadata *xplane_event_type(const Xplane__Plane *plane, int64_t id);
const char *xplane_stat_name(const Xplane__Plane *plane, int64_t id);

// The value of a stat that holds or refers to a string; else NULL.
const char *xplane_stat_string(const Xplane__Plane *plane, const Xplane__Stat *stat);

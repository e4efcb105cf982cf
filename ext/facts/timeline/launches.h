// The host's calls that started work on a GPU, by the `correlation_id` that both sides carry.
#pragma once

#include "xspace/profile.h"

typedef struct Launch {
  int64_t correlation_id;
  const Line *line;
  uint64_t offset;  // Of the event.
  int64_t start_ps;
  int64_t duration_ps;
  uint32_t index;
  uint32_t type;
} Launch;

typedef ARRAY(Launch) Launches;  // Ascending by correlation id.

// Reads "/host:CPU" once, if it has correlation ids at all.
const Launches *launches_of(Profile *profile, Error *err);

// NULL if there is none. Of several calls with one id, the last in the file.
const Launch *launch_of(const Launches *launches, int64_t correlation_id);

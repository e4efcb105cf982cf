// Whether a run seems to have had more hosts than were read.
#pragma once

#include "base/error.h"
#include "facts/diagnostics/report.h"

typedef struct Attendee {
  const char *name;
  bool is_lost;  // It has a file, which cannot be read.
} Attendee;

typedef struct Attendance {
  ARRAY(Attendee) hosts;
  bool has_chosen_hosts;  // Hosts that the user left out are not missed.
  int64_t captured_devices;
  int64_t expected_devices;  // The most that a collective or its program has.
} Attendance;

bool check_attendance(const Attendance *attendance, Report *report, Error *err);

// What can be wrong with one host's capture, though its file opens.
#pragma once

#include "facts/diagnostics/report.h"
#include "xspace/profile.h"

typedef struct Check {
  const char *code;
  Severity worst;  // That it can report.
  bool (*run)(Profile *profile, Report *report, Error *err);
} Check;

// Each list ends in a zeroed one.
extern const Check file_checks[];
extern const Check device_checks[];
extern const Check program_checks[];

// Also finds damage in the programs that never ran, which no view of ops needs.
bool check_idle_programs(Profile *profile, Report *report, Error *err);

// Decodes every event and stat, so that damage anywhere shows as ERROR_CORRUPT.
bool read_everything(Profile *profile, Error *err);

// What the names of files and folders tell.
#pragma once

#include "base/text.h"

#define PROFILE_NAME_PATTERNS "*.xplane.pb, *.xspace.pb and *.xplane.riegeli, plain or *.gz"

typedef struct FileName {
  Text host;        // The name without its suffix.
  bool is_profile;  // By its name alone.
  bool is_program;  // One HloProto, as XProf and XLA write them.
  size_t rank;      // Of two files of one host, the lower is the one to read.
} FileName;

FileName file_name_of(Text name);

// What a file that users take for a profile really is, or NULL.
const char *lookalike_of(Text name);

// Finds a time such as 2025_01_31_23_59_00 in a folder's name, and gives it as Unix seconds.
bool folder_name_time(Text name, int64_t *seconds);

// With the wildcards `*`, `?` and `[...]`.
bool is_pattern(Text text);
bool name_matches(Text name, Text pattern);

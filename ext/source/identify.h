// Tells from its first bytes what a file is, so that a refusal can say more than "bad bytes".
#pragma once

#include "source/source.h"

#define ADVICE_ON_OTHER_FILES "open the *.xplane.pb file that the profiler wrote, or its log folder"

// As many bytes as are worth looking at.
enum { IDENTIFY_BYTES = 1 << 16 };

// Fails with the code, cause and advice that fit, if these start a kind of file that is no profile.
bool check_not_foreign(Text head, const char *label, Error *err);

// The same for the first bytes of a source.
bool source_check_not_foreign(Source *source, Error *err);

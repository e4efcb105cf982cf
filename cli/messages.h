// What goes to stderr. Control characters in it are escaped, so it may quote a profile.
#pragma once

#include "base/error.h"

void print_error(const Error *err);

// One line, after "xprof-sql: ". Flush the output first if the line should follow it.
void print_note(const char *format, ...) PRINTF_LIKE(1);

// A line that the next one overwrites. It appears only on a terminal, only once the program has
// run for a moment, and at most ten times a second, so call it freely.
void progress_show(const char *format, ...) PRINTF_LIKE(1);

// Removes that line. Notes, errors and output to a terminal do so themselves.
void progress_clear(void);

// Tells the places in the extension apart, so that a loop's thousandth turn need not be tried.
#pragma once

#include <stddef.h>

// Keeps the extension loaded, and so at one address, for the rest of the process.
void sites_prepare(void);

// Counts a visit to the place from which the extension called, and returns its visits so far.
// A place is the innermost `depth` of the extension's frames on this thread's stack.
size_t sites_visit(int depth);

// Finds what a mistyped word was meant to be.
#pragma once

#include "base/error.h"
#include "base/text.h"

enum { LONGEST_SUGGESTION = 127 };

// Set `typed`, leave the rest zero, and offer every candidate. The earlier of two equals wins.
typedef struct Suggestion {
  Text typed;
  char best[LONGEST_SUGGESTION + 1];  // Empty if none was close.
  size_t distance;
} Suggestion;

void suggestion_offer(Suggestion *suggestion, Text candidate);

// Makes "Did you mean PREFIX+best?" the error's advice. False if there is nothing to suggest.
bool suggestion_advise(const Suggestion *suggestion, const char *prefix, Error *err);

// Ignores the case of letters, and takes '-' for '_'.
bool same_when_folded(Text a, Text b);

// Classifies a name by a list of words that it may contain.
#pragma once

#include "base/text.h"

typedef enum Placement { AT_START, ANYWHERE } Placement;

typedef struct NameRule {
  const char *word;  // Matched in any case.
  Placement placement;
  int result;
} NameRule;

// The result of the first rule that matches, or `otherwise`.
int name_rules_apply(const NameRule *rules, size_t count, Text name, int otherwise);

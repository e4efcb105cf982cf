#include "facts/time/name_rules.h"

// Setting this bit makes a letter lower case. It rules out most places with one comparison.
enum { CASE_BIT = 0x20 };

static bool matches(const NameRule *rule, Text name) {
  if (rule->placement == AT_START) return text_starts_with_any_case(name, rule->word);
  for (size_t i = 0; i < name.size; i++) {
    if ((name.data[i] | CASE_BIT) == (rule->word[0] | CASE_BIT) &&
        text_starts_with_any_case(text_skip(name, i), rule->word)) {
      return true;
    }
  }
  return false;
}

int name_rules_apply(const NameRule *rules, size_t count, Text name, int otherwise) {
  for (size_t i = 0; i < count; i++) {
    if (matches(&rules[i], name)) return rules[i].result;
  }
  return otherwise;
}

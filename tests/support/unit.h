// C unit tests. Each file in tests/unit holds tests like this one, and no main():
//
//   TEST(sums_add_up) {
//     CHECK(1 + 1 > 1);
//     CHECK_INT(1 + 1, 2);
//   }
//
// A failed check ends its test. `build/tests/unit-tests [FILE_OR_TEST]` runs them.
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "base/text.h"

typedef struct UnitTest {
  const char *file, *name;
  void (*run)(void);
  struct UnitTest *next;
} UnitTest;

#define TEST(name)                                                 \
  static void test_##name(void);                                   \
  __attribute__((constructor)) static void register_##name(void) { \
    static UnitTest test = {__FILE__, #name, test_##name, NULL};   \
    unit_register(&test);                                          \
  }                                                                \
  static void test_##name(void)

#define CHECK(condition) ((condition) ? (void)0 : unit_fail(__FILE__, __LINE__, "%s", #condition))
#define CHECK_INT(found, expected) \
  unit_check_int(__FILE__, __LINE__, #found, (int64_t)(found), (int64_t)(expected))
// Compares a Text with a C string.
#define CHECK_TEXT(found, expected) unit_check_text(__FILE__, __LINE__, #found, found, expected)
#define CHECK_STRING(found, expected) unit_check_string(__FILE__, __LINE__, #found, found, expected)

// A seeded generator (SplitMix64), so that a failure repeats.
uint64_t unit_random(uint64_t *state);

// A test that tries many seeds keeps the current one here, for a failure to report.
extern uint64_t unit_seed;

void unit_register(UnitTest *test);
__attribute__((format(printf, 3, 4))) _Noreturn void unit_fail(const char *file, int line,
                                                               const char *format, ...);
void unit_check_int(const char *file, int line, const char *what, int64_t found, int64_t expected);
void unit_check_text(const char *file, int line, const char *what, Text found,
                     const char *expected);
void unit_check_string(const char *file, int line, const char *what, const char *found,
                       const char *expected);

#include "support/unit.h"

#include <inttypes.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

uint64_t unit_seed;

static UnitTest *tests, **tests_end = &tests;
static jmp_buf end_of_test;

void unit_register(UnitTest *test) {
  *tests_end = test;
  tests_end = &test->next;
}

void unit_fail(const char *file, int line, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  printf("%s:%d: ", file, line);
  vprintf(format, arguments);
  if (unit_seed) printf(" (seed %" PRIu64 ")", unit_seed);
  putchar('\n');
  va_end(arguments);
  longjmp(end_of_test, 1);
}

void unit_check_int(const char *file, int line, const char *what, int64_t found, int64_t expected) {
  if (found != expected)
    unit_fail(file, line, "%s is %" PRId64 ", expected %" PRId64, what, found, expected);
}

void unit_check_text(const char *file, int line, const char *what, Text found,
                     const char *expected) {
  if (found.size != strlen(expected) ||
      (found.size && memcmp(found.data, expected, found.size) != 0))
    unit_fail(file, line, "%s is \"%.*s\", expected \"%s\"", what, (int)found.size,
              found.size ? found.data : "", expected);
}

void unit_check_string(const char *file, int line, const char *what, const char *found,
                       const char *expected) {
  if (!found) unit_fail(file, line, "%s is NULL, expected \"%s\"", what, expected);
  unit_check_text(file, line, what, (Text){found, strlen(found)}, expected);
}

uint64_t unit_random(uint64_t *state) {
  uint64_t bits = *state += 0x9e3779b97f4a7c15U;
  bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9U;
  bits = (bits ^ (bits >> 27)) * 0x94d049bb133111ebU;
  return bits ^ (bits >> 31);
}

static bool passes(const UnitTest *test) {
  if (setjmp(end_of_test)) return false;
  unit_seed = 0;
  test->run();
  return true;
}

int main(int argc, char **argv) {
  const char *filter = argc > 1 ? argv[1] : "";
  int ran = 0;
  int failed = 0;
  for (const UnitTest *test = tests; test; test = test->next) {
    if (!strstr(test->file, filter) && !strstr(test->name, filter)) continue;
    ran++;
    if (passes(test)) continue;
    failed++;
    printf("FAILED %s\n", test->name);
  }
  printf("%d tests, %d failed\n", ran, failed);
  return ran > 0 && failed == 0 && fflush(stdout) == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}

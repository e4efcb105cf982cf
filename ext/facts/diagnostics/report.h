// A list of things that a user should know about a capture, each with what to do.
#pragma once

#include "base/arena.h"
#include "base/array.h"
#include "base/buffer.h"

// In the order in which they are listed.
typedef enum Severity { SEVERITY_ERROR, SEVERITY_WARNING, SEVERITY_INFO } Severity;

const char *severity_name(Severity severity);

typedef struct Diagnostic {
  const char *host;  // NULL for the run as a whole.
  Severity severity;
  const char *code;
  Text message;
  Text advice;
  size_t order;
} Diagnostic;

// A zeroed one is ready to use. As with a Buffer, running out of memory is remembered in `failed`.
typedef struct Report {
  ARRAY(Diagnostic) list;
  const char *host;  // For the next entries.
  Arena arena;
  bool failed;
} Report;

// The host and the code must outlive the report.
void report_add(Report *report, Severity severity, const char *code, const char *advice,
                const char *format, ...) PRINTF_LIKE(5);
void report_add_error(Report *report, Severity severity, const Error *error);

void report_add_all(Report *report, const Report *other);
void report_sort(Report *report);
void report_free(Report *report);

// Names in a message: "a, b, c and 7 more". A zeroed one is empty.
typedef struct NameList {
  char text[1024];
  size_t count;
} NameList;

void name_list_add(NameList *list, const char *format, ...) PRINTF_LIKE(2);

// Call it once, at the end.
const char *name_list_text(NameList *list);

// Rounded to a whole number, but 0 and 100 only when exact.
int percent_of(int64_t part, int64_t whole);

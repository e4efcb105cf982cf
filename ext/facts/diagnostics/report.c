#include "facts/diagnostics/report.h"

#include <stdarg.h>
#include <stdio.h>

#include "base/number.h"

enum { MAX_MESSAGE_BYTES = 4608, MAX_NAMES = 6, MAX_NAME_BYTES = 160 };

const char *severity_name(Severity severity) {
  static const char *const names[] = {"error", "warning", "info"};
  return names[severity];
}

static void keep(Report *report, Diagnostic entry) {
  entry.order = report->list.count;
  report->failed |= !arena_keep(&report->arena, &entry.message) ||
                    !arena_keep(&report->arena, &entry.advice) || !array_push(&report->list, entry);
}

void report_add(Report *report, Severity severity, const char *code, const char *advice,
                const char *format, ...) {
  char message[MAX_MESSAGE_BYTES];
  va_list args;
  va_start(args, format);
  (void)vsnprintf(message, sizeof message, format, args);
  va_end(args);
  keep(report, (Diagnostic){report->host, severity, code, text_from(message), text_from(advice)});
}

void report_add_error(Report *report, Severity severity, const Error *error) {
  report_add(report, severity, error_code_name(error->code), error->advice, "%s", error->message);
}

void report_add_all(Report *report, const Report *other) {
  report->failed |= other->failed;
  for (size_t i = 0; i < other->list.count; i++) keep(report, other->list.items[i]);
}

static int compare_diagnostics(const void *left, const void *right) {
  const Diagnostic *a = left;
  const Diagnostic *b = right;
  return a->severity != b->severity ? COMPARE(a->severity, b->severity)
                                    : COMPARE(a->order, b->order);
}

void report_sort(Report *report) { array_sort(&report->list, compare_diagnostics); }

void report_free(Report *report) {
  array_free(&report->list);
  arena_free(&report->arena);
  *report = (Report){0};
}

void name_list_add(NameList *list, const char *format, ...) {
  if (list->count++ >= MAX_NAMES) return;
  char name[MAX_NAME_BYTES];
  va_list args;
  va_start(args, format);
  (void)vsnprintf(name, sizeof name, format, args);
  va_end(args);
  const size_t size = strlen(list->text);
  (void)snprintf(list->text + size, sizeof list->text - size, "%s%s", size ? ", " : "", name);
}

const char *name_list_text(NameList *list) {
  const size_t size = strlen(list->text);
  if (list->count > MAX_NAMES) {
    (void)snprintf(list->text + size, sizeof list->text - size, " and %zu more",
                   list->count - MAX_NAMES);
  }
  return list->text;
}

int percent_of(int64_t part, int64_t whole) {
  if (part <= 0) return 0;
  if (part >= whole) return 100;
  return (int)min_int(max_int(saturate_to_int(100.0 * (double)part / (double)whole + 0.5), 1), 99);
}

#include "facts/diagnostics/attendance.h"

#include <inttypes.h>

#define CODE "missing_hosts"
#define ADVICE                                                                           \
  "totals cover only the hosts that are open, and the slowest may be among the others; " \
  "capture on every host, and put the files in one folder or open their folders with a pattern"

static void check_lost_hosts(const Attendance *attendance, Report *report) {
  NameList lost = {0};
  for (size_t i = 0; i < attendance->hosts.count; i++) {
    const Attendee *host = &attendance->hosts.items[i];
    if (host->is_lost) name_list_add(&lost, "%s", host->name);
  }
  if (lost.count == 0) return;
  report_add(report, SEVERITY_WARNING, CODE,
             "totals cover only the other hosts; copy these files again",
             "%zu of %zu hosts could not be read: %s", lost.count, attendance->hosts.count,
             name_list_text(&lost));
}

// Splits "worker-12" into "worker-" and 12.
static bool split_number(const char *name, Text *stem, uint64_t *number) {
  *stem = text_from(name);
  while (stem->size && name[stem->size - 1] >= '0' && name[stem->size - 1] <= '9') stem->size--;
  return text_to_uint(text_from(name + stem->size), number);
}

// Workers are numbered from 0, so a few holes in such a row are hosts that wrote nothing. Machines
// that a scheduler picked have numbers too, but scattered ones.
static bool check_numbering(const Attendance *attendance, Report *report, Error *err) {
  const size_t count = attendance->hosts.count;
  bool *present = alloc_zeroed(2 * count, sizeof *present);
  if (!present) return fail_no_memory(err);
  Text common = NO_TEXT;
  uint64_t highest = 0;
  bool numbered = count > 0;
  for (size_t i = 0; numbered && i < count; i++) {
    const char *name = attendance->hosts.items[i].name;
    Text stem;
    uint64_t number = 0;
    numbered = split_number(name, &stem, &number) && number < 2 * count &&
               (i == 0 || text_equal(stem, common));
    common = stem;
    if (numbered) present[number] = true;
    if (number > highest) highest = number;
  }
  NameList holes = {0};
  for (uint64_t number = 1; numbered && present[0] && number < highest; number++) {
    if (!present[number]) name_list_add(&holes, "%.*s%" PRIu64, TEXT_ARGS(common), number);
  }
  free(present);
  if (holes.count) {
    report_add(report, SEVERITY_WARNING, CODE, ADVICE,
               "the hosts are numbered up to %" PRIu64 ", but there is no file for %s", highest,
               name_list_text(&holes));
  }
  return true;
}

static void check_participants(const Attendance *attendance, Report *report) {
  if (attendance->captured_devices >= attendance->expected_devices) return;
  report_add(report, SEVERITY_WARNING, CODE, ADVICE,
             "only %" PRId64 " of the %" PRId64
             " devices that take part in the collectives were captured",
             attendance->captured_devices, attendance->expected_devices);
}

bool check_attendance(const Attendance *attendance, Report *report, Error *err) {
  check_lost_hosts(attendance, report);
  if (attendance->has_chosen_hosts) return true;
  if (!check_numbering(attendance, report, err)) return false;
  check_participants(attendance, report);
  return true;
}

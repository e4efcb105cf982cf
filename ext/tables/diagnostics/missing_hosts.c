#include <inttypes.h>

#include "base/parallel.h"
#include "facts/time/collectives.h"
#include "tables/diagnostics/examine.h"

#define CODE "missing_hosts"
#define ADVICE                                                                                   \
  "totals cover only the hosts that are open, and the slowest may be among the others; capture " \
  "on "                                                                                          \
  "every host, and put the files in one folder or open their folders with a pattern"

static void check_lost_hosts(const Run *run, Report *report) {
  NameList lost = {0};
  for (size_t i = 0; i < run->lost_hosts.count; i++)
    name_list_add(&lost, "%s", run->lost_hosts.items[i].name);
  if (lost.count == 0) return;
  report_add(report, SEVERITY_WARNING, CODE,
             "totals cover only the other hosts; copy these files again",
             "%zu of %zu hosts could not be read: %s", lost.count, lost.count + run->host_count,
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
static bool check_numbering(const Run *run, Report *report, Error *err) {
  const size_t count = run->host_count + run->lost_hosts.count;
  bool *present = calloc(2 * count, sizeof *present);
  if (!present) return fail_no_memory(err);
  Text common = NO_TEXT;
  uint64_t highest = 0;
  bool numbered = true;
  for (size_t i = 0; numbered && i < count; i++) {
    const char *name =
        i < run->host_count ? run->hosts[i].name : run->lost_hosts.items[i - run->host_count].name;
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

static bool find_collectives(void *hosts, size_t index, Error *err) {
  return collectives_of(((Host *)hosts)[index].profile, err);
}

static bool count_devices(Profile *profile, int64_t *captured, int64_t *expected, Error *err) {
  const Activity *activity = activity_of(profile, err);
  const Collectives *collectives = activity ? collectives_of(profile, err) : NULL;
  if (!collectives) return false;
  for (size_t i = 0; i < activity->devices.count; i++) {
    *captured += activity->devices.items[i].plane->kind != PLANE_SPARSE_CORE;
  }
  for (size_t i = 0; i < collectives->totals.count; i++) {
    const Message *message = &collectives->totals.items[i].collective.message;
    *expected = max_int(*expected, max_int(message->device_count, message->group_size));
  }
  return true;
}

static bool check_participants(const Run *run, Report *report, Error *err) {
  if (!parallel_for(run->host_count, find_collectives, run->hosts, err)) return false;
  int64_t captured = 0;
  int64_t expected = 0;
  for (size_t i = 0; i < run->host_count; i++) {
    if (!count_devices(run->hosts[i].profile, &captured, &expected, err)) return false;
  }
  if (captured < expected) {
    report_add(report, SEVERITY_WARNING, CODE, ADVICE,
               "only %" PRId64 " of the %" PRId64
               " devices that take part in the collectives were captured",
               captured, expected);
  }
  return true;
}

bool check_missing_hosts(const Run *run, Report *report, Error *err) {
  check_lost_hosts(run, report);
  // Hosts that the user left out are not missed.
  return run->has_chosen_hosts ||
         (check_numbering(run, report, err) && check_participants(run, report, err));
}

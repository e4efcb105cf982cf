#include "base/progress.h"
#include "facts/diagnostics/attendance.h"
#include "facts/time/collectives.h"
#include "tables/diagnostics/examine.h"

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

static bool take_attendance(const Run *run, Attendance *attendance, Error *err) {
  bool ok = true;
  for (size_t i = 0; ok && i < run->host_count; i++)
    ok = array_push(&attendance->hosts, (Attendee){run->hosts[i].name});
  for (size_t i = 0; ok && i < run->lost_hosts.count; i++)
    ok = array_push(&attendance->hosts, (Attendee){run->lost_hosts.items[i].name, .is_lost = true});
  if (!ok) return fail_no_memory(err);
  if (run->has_chosen_hosts) return true;

  ok = parallel_for_hosts(run->host_count, find_collectives, run->hosts, err);
  for (size_t i = 0; ok && i < run->host_count; i++) {
    ok = count_devices(run->hosts[i].profile, &attendance->captured_devices,
                       &attendance->expected_devices, err);
  }
  return ok;
}

bool check_missing_hosts(const Run *run, Report *report, Error *err) {
  Attendance attendance = {.has_chosen_hosts = run->has_chosen_hosts};
  // A host whose devices cannot be counted does not hide what the names show.
  const bool is_counted = take_attendance(run, &attendance, err);
  if (!is_counted) attendance.expected_devices = 0;
  const bool ok = check_attendance(&attendance, report, err) && is_counted;
  array_free(&attendance.hosts);
  return ok;
}

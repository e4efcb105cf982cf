#include "tables/timeline/processes.h"

enum { FIRST_DEVICE_PID = 1, FIRST_CUSTOM_PID = 501, HOST_PID = 701, PIDS_PER_HOST = 1000 };

static const char custom_prefix[] = "/device:CUSTOM:";

static bool has_events(const Plane *plane) {
  for (size_t i = 0; i < plane->line_count; i++) {
    if (plane->lines[i].event_count > 0) return true;
  }
  return false;
}

static bool add_process(Processes *processes, const Plane *plane, int64_t pid, bool in_xprof) {
  return (!in_xprof && !has_events(plane)) ||
         array_push(processes, (Process){plane, (uint32_t)pid, in_xprof});
}

// XProf shows one kind of device, the first of these that the file has.
static const char *device_prefix(const Profile *profile) {
  if (profile_has_plane(profile, PLANE_GPU)) return "/device:GPU:";
  const bool has_tpu =
      profile_has_plane(profile, PLANE_TPU) || profile_has_plane(profile, PLANE_SPARSE_CORE);
  return has_tpu ? "/device:TPU:" : custom_prefix;
}

static bool add_processes(const Profile *profile, Processes *processes) {
  const Plane *end = profile->planes + profile->plane_count;
  const Plane *host = profile_plane(profile, "/host:CPU");
  const char *devices = device_prefix(profile);
  bool ok = !host || add_process(processes, host, HOST_PID, true);
  for (const Plane *plane = profile->planes; ok && plane < end; plane++) {
    if (!text_starts_with(plane->name, devices)) continue;
    ok = add_process(processes, plane, FIRST_DEVICE_PID + plane->file_id, true);
  }
  int64_t next_host_pid = HOST_PID + 1;
  int64_t next_custom_pid = FIRST_CUSTOM_PID;
  for (const Plane *plane = profile->planes; ok && plane < end; plane++) {
    if (plane->kind == PLANE_HOST && plane != host) {
      ok = add_process(processes, plane, next_host_pid++, false);
    } else if (devices != custom_prefix && text_starts_with(plane->name, custom_prefix)) {
      ok = add_process(processes, plane, next_custom_pid++, false);
    }
  }
  return ok;
}

bool list_processes(const Host *host, Processes *processes, Error *err) {
  processes->count = 0;
  if (!add_processes(host->profile, processes)) return fail_no_memory(err);
  for (size_t i = 0; host->run->host_count > 1 && i < processes->count; i++) {
    processes->items[i].pid += PIDS_PER_HOST * ((int64_t)host->index + 1);
  }
  return true;
}

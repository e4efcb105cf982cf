// How the planes and lines of a host become the processes and threads of a trace.
#pragma once

#include "facts/timeline/tracks.h"
#include "tables/adapter/table.h"

typedef struct Process {
  const Plane *plane;
  int64_t pid;
  bool in_xprof;  // XProf's whole-file trace has it; its streaming one has the others too.
} Process;

typedef ARRAY(Process) Processes;

// Replaces the list: XProf's first, host before devices. The planes must be loaded.
bool list_processes(const Host *host, Processes *processes, Error *err);

// Lane 0 is the track itself.
static inline int64_t lane_tid(const Track *track, uint32_t lane) {
  return (uint32_t)(track->tid + lane * 1000000);
}

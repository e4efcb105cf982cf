// SELECT pid, tid, name FROM xprof_trace_tracks WHERE plane = '/device:GPU:0';
#include "tables/timeline/processes.h"

typedef struct Heading {
  int64_t tid;
  int64_t sort_index;
  Text name;
  size_t order;
  bool in_xprof;
} Heading;

typedef struct TrackRow {
  Heading heading;
  Process process;
  Text plane;
  int64_t seq;

  Text wanted_plane;
  Processes processes;
  size_t next_process;
  int64_t next_process_seq;
  ARRAY(Heading) headings;
  size_t next_heading;
} TrackRow;

static bool start(void *state, Host *host, const Filter *filter, Error *err) {
  TrackRow *row = state;
  row->wanted_plane = filter_text(filter, "plane");
  row->next_process = row->next_heading = row->headings.count = 0;
  row->next_process_seq = 0;
  return planes_load(host->profile, ALL_PLANES, err) && list_processes(host, &row->processes, err);
}

static int compare_headings(const void *left, const void *right) {
  const Heading *a = left;
  const Heading *b = right;
  return a->tid != b->tid ? COMPARE(a->tid, b->tid) : COMPARE(a->order, b->order);
}

static bool list_headings(TrackRow *row, const PlaneTracks *tracks) {
  const Process *process = &row->process;
  const Heading own = {NO_INT, process->pid, process->plane->name, 0, process->in_xprof};
  if (!array_push(&row->headings, own)) return false;
  for (size_t i = 0; i < tracks->tracks.count; i++) {
    const Track *track = &tracks->tracks.items[i];
    for (uint32_t lane = 0; lane == 0 || lane < track->lane_count; lane++) {
      const Heading heading = {lane_tid(track, lane), track->tid, track->title, i,
                               process->in_xprof && lane == 0};
      if (!array_push(&row->headings, heading)) return false;
    }
  }
  array_sort(&row->headings, compare_headings);
  return true;
}

static bool enter_process(TrackRow *row, Error *err) {
  row->process = row->processes.items[row->next_process++];
  const Plane *plane = row->process.plane;
  row->plane = plane->name;
  row->seq = row->next_process_seq - 2;
  row->next_process_seq += 2 * (int64_t)(plane->line_count + MOST_ADDED_TRACKS);
  row->next_heading = row->headings.count = 0;
  if (row->wanted_plane.data && !text_equal(plane->name, row->wanted_plane)) return true;
  const PlaneTracks *tracks = plane_tracks(plane, err);
  return tracks && (list_headings(row, tracks) || fail_no_memory(err));
}

static bool next(void *state, Error *err) {
  TrackRow *row = state;
  while (row->next_heading == row->headings.count) {
    if (row->next_process == row->processes.count || !enter_process(row, err)) return false;
  }
  // Lines with one id share a thread, which the last of them names.
  do {
    row->heading = row->headings.items[row->next_heading++];
  } while (row->next_heading < row->headings.count &&
           row->headings.items[row->next_heading].tid == row->heading.tid);
  row->seq += 2;
  return true;
}

static void finish(void *state) {
  TrackRow *row = state;
  array_free(&row->processes);
  array_free(&row->headings);
}

static const Column columns[] = {
    RUN_COLUMN,
    HOST_COLUMN,
    COLUMN(TrackRow, plane, "The plane's name.", .pushdown = PUSH_COARSE),
    COLUMN(TrackRow, seq, "Ascends within a host, by 2 at least, and is below that of any slice."),
    COLUMN_AS("pid", TrackRow, process.pid,
              "The process: 701 for the host's threads and 1 + the plane's id for a device, plus "
              "1000 times (`host_index` + 1) in a run of several hosts."),
    COLUMN_AS("tid", TrackRow, heading.tid, "The thread. NULL in the row of the process itself."),
    COLUMN_AS("name", TrackRow, heading.name, "The name of the process or thread; may be empty."),
    COLUMN_AS("sort_index", TrackRow, heading.sort_index, "Where a viewer puts it."),
    COLUMN_AS("in_xprof", TrackRow, heading.in_xprof, "1 if XProf's `trace_viewer` has it too."),
};

const Table trace_tracks_table = {
    .name = "xprof_trace_tracks",
    .doc = "One row per process and per thread of a trace: a plane, or a line of one.",
    COLUMNS(columns),
    .stream = {sizeof(TrackRow), start, next, finish},
    .typical_rows = 100,
};

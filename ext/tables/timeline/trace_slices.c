// SELECT name, args FROM xprof_trace_slices WHERE end_ps >= 2e9 AND start_ps <= 3e9;
#include "tables/timeline/processes.h"
#include "tables/timeline/timeline_walk.h"

// Each process has this many values of `seq`, so that none depends on another's derived lines.
#define SEQ_PER_PROCESS INT64_C(10000000000)

enum { DIGITS_OF_A_REAL = 6 };

typedef struct SliceRow {
  TimelineWalk walk;
  int64_t seq;
  int64_t pid;
  int64_t tid;
  bool in_xprof;

  Processes processes;
  size_t next_process;
} SliceRow;

static bool start(void *state, Host *host, const Filter *filter, Error *err) {
  SliceRow *row = state;
  row->next_process = 0;
  return timeline_start(&row->walk, host->profile, filter, err) &&
         list_processes(host, &row->processes, err);
}

static bool next(void *state, Error *err) {
  SliceRow *row = state;
  TimelineWalk *walk = &row->walk;
  do {
    while (!timeline_next(walk)) {
      if (err->code != ERROR_NONE || row->next_process == row->processes.count ||
          !timeline_enter(walk, row->processes.items[row->next_process++].plane)) {
        return false;
      }
    }
  } while (walk->event.role == ROLE_HIDDEN);

  const Process *process = &row->processes.items[row->next_process - 1];
  const Track *track = walk->track;
  const bool has_lane = track->lanes && !walk->event.detail;
  row->seq = (int64_t)row->next_process * SEQ_PER_PROCESS + walk->event.position;
  row->pid = process->pid;
  row->tid = lane_tid(track, has_lane ? track->lanes[walk->scan.event.index] : 0);
  row->in_xprof = process->in_xprof && !track_is_async(track);
  return true;
}

static void finish(void *state) {
  SliceRow *row = state;
  timeline_finish(&row->walk);
  array_free(&row->processes);
}

static TimelineWalk *walk_of(void *row) { return &((SliceRow *)row)->walk; }

static bool is_shown(const ShownStat *stat) {
  static const Text hidden[] = {{"_pt", 3}, {"_p", 2},    {"_ct", 3},         {"_c", 2},
                                {"_r", 2},  {"flops", 5}, {"program_id", 10}, {"symbol_id", 9}};
  for (size_t i = 0; i < COUNT_OF(hidden); i++) {
    if (text_equal(stat->name, hidden[i])) return false;
  }
  return stat->value.kind != STAT_EMPTY;
}

// For any value but text.
static void spell_out(Buffer *out, const Stat *value) {
  if (value->kind == STAT_INT) {
    buffer_add_int(out, value->integer);
  } else if (value->kind == STAT_UINT) {
    buffer_add_uint(out, (uint64_t)value->integer);
  } else if (value->kind == STAT_REAL) {
    buffer_add_real(out, value->real, DIGITS_OF_A_REAL);
  } else {
    buffer_add_string(out, "<opaque bytes>");
  }
}

static const Stat *find_stat(const ShownStats *stats, Text name) {
  for (size_t i = 0; i < stats->count; i++) {
    const ShownStat *stat = &stats->items[i];
    if (text_equal(stat->name, name) && stat->value.kind != STAT_EMPTY) return &stat->value;
  }
  return NULL;
}

static bool name(void *row, Cell *cell) {
  TimelineWalk *walk = walk_of(row);
  if (!timeline_stats(walk)) return false;
  const TimelineEvent *event = &walk->event;
  const Stat *step_name = find_stat(&walk->stats, TEXT_OF("step_name"));
  if (!step_name) {
    cell->value = text_value(event->display_name.size > 0 ? event->display_name : event->name);
  } else if (step_name->kind == STAT_TEXT) {
    cell->value = stat_value(step_name);
  } else {
    spell_out(cell->scratch, step_name);
    cell->value = text_value(buffer_text(cell->scratch));
  }
  return true;
}

static void add_argument(Buffer *out, Text key, const Stat *value) {
  buffer_add_char(out, out->size == 0 ? '{' : ',');
  buffer_add_json(out, key);
  buffer_add_char(out, ':');
  if (value->kind == STAT_TEXT) {
    buffer_add_json(out, value->text);
  } else {
    buffer_add_char(out, '"');
    spell_out(out, value);
    buffer_add_char(out, '"');
  }
}

static bool args(void *row, Cell *cell) {
  TimelineWalk *walk = walk_of(row);
  if (!timeline_stats(walk)) return false;
  const Text long_name = TEXT_OF("long_name");
  if (walk->event.display_name.size > 0 && !find_stat(&walk->stats, long_name)) {
    add_argument(cell->scratch, long_name, &(Stat){.kind = STAT_TEXT, .text = walk->event.name});
  }
  for (size_t i = 0; i < walk->stats.count; i++) {
    const ShownStat *stat = &walk->stats.items[i];
    if (is_shown(stat)) add_argument(cell->scratch, stat->name, &stat->value);
  }
  if (cell->scratch->size == 0) return true;
  buffer_add_char(cell->scratch, '}');
  cell->value = text_value(buffer_text(cell->scratch));
  return true;
}

static bool launch_id(void *row, Cell *cell) {
  TimelineWalk *walk = walk_of(row);
  const Launch *launch = NULL;
  if (!timeline_launch(walk, &launch)) return false;
  if (launch && (walk->tracks->plane->kind == PLANE_GPU || launch->offset == walk->event.offset)) {
    cell->value = id_value(cell->host, launch->offset);
  }
  return true;
}

static const Column columns[] = {
    ID_COLUMN("event_id", SliceRow, walk.event.offset,
              "Joins to xprof_events. NULL for an event that preprocessing adds."),
    RUN_COLUMN,
    HOST_COLUMN,
    COLUMN_AS("plane", SliceRow, walk.plane_name, "The plane's name.", .pushdown = PUSH_COARSE),
    COLUMN_AS("line", SliceRow, walk.line_name, "The line's name.", .pushdown = PUSH_COARSE),
    COLUMN(SliceRow, seq, "Ascends within a host, with gaps."),
    COLUMN(SliceRow, pid, "Its process in xprof_trace_tracks."),
    COLUMN(SliceRow, tid, "Its thread there. Async ops that overlap are given different threads."),
    COMPUTED_COLUMN("name", VALUE_TEXT, name,
                    "What a viewer shows: its step's name, else its display name, else its name."),
    COLUMN_AS("start_ps", SliceRow, walk.event.start_ps, "When it began, on its host's axis.",
              .pushdown = PUSH_RANGE),
    COLUMN_AS("duration_ps", SliceRow, walk.event.duration_ps, "0 for an instant."),
    COLUMN_AS("end_ps", SliceRow, walk.event.end_ps, "`start_ps + duration_ps`.",
              .pushdown = PUSH_RANGE),
    COMPUTED_COLUMN("args", VALUE_TEXT, args,
                    "Its stats as a JSON object of strings, as XProf prints them. NULL for none."),
    COMPUTED_COLUMN("launch_id", VALUE_INTEGER, launch_id,
                    "On a GPU's kernel or copy, and on the host's call that launched it, that "
                    "call's `event_id`; else NULL.",
                    .is_id = true),
    COLUMN(SliceRow, in_xprof, "1 if XProf's `trace_viewer` has it too; 0 for an async op."),
};

const Table trace_slices_table = {
    .name = "xprof_trace_slices",
    .doc =
        "One row per event that a trace shows: those of xprof_timeline, without the allocator's "
        "and tf.data's internal ones.",
    COLUMNS(columns),
    .stream = {sizeof(SliceRow), start, next, finish},
};

// SELECT op, f.function, f.file, f.line
// FROM xprof_hlo_instructions JOIN xprof_hlo_frames AS f USING (run, program_id, frame_id);
#include "tables/hlo/module_walk.h"

typedef struct FrameRow {
  ModuleWalk walk;
  HloFrame frame;
  int64_t frame_id;
  int64_t parent_id;
  bool is_library;
} FrameRow;

static bool select_by_id(void *state, Error *err) {
  (void)err;
  ModuleWalk *walk = state;
  module_walk_select_numbered(walk, "frame_id", 1, walk->module->frame_count);
  return true;
}

static bool next(void *state, Error *err) {
  FrameRow *row = state;
  if (!module_walk_next_item(&row->walk, select_by_id, err)) return false;
  const HloFrame *frames = row->walk.module->frames;
  const HloFrame *frame = &frames[row->walk.at];
  row->frame = *frame;
  row->frame_id = frame - frames + 1;
  row->parent_id = frame->caller ? frame->caller - frames + 1 : NO_INT;
  row->is_library = frame->user != frame;
  return true;
}

static const Column columns[] = {
    MODULE_COLUMNS,
    COLUMN(FrameRow, frame_id, "Identifies the frame within its module.", .pushdown = PUSH_KEY),
    COLUMN(FrameRow, parent_id, "The frame that called it. NULL for the outermost."),
    COLUMN_AS("function", FrameRow, frame.function, "The Python function."),
    COLUMN_AS("file", FrameRow, frame.file, "Its file."),
    COLUMN_AS("line", FrameRow, frame.line, "The line of the call, from 1."),
    COLUMN_AS("line_offset", FrameRow, frame.column, "Where on that line the call starts, from 0."),
    COLUMN(FrameRow, is_library, "1 if the file belongs to an installed package or to Python."),
};

const Table hlo_frames_table = {
    .name = "xprof_hlo_frames",
    .doc = "One row per frame of the Python stacks that made a module's instructions.",
    COLUMNS(columns),
    MODULE_STREAM(FrameRow, next),
    .typical_rows = 1e4,
};

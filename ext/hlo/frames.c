#include "hlo/frames.h"

#include "hlo/describe.h"

// Lengths and verdicts are worked out once per name, however many frames share it.
typedef struct FrameName {
  Text text;
  bool is_library;
} FrameName;

static FrameName *frame_names(Arena *arena, char **strings, size_t count) {
  FrameName *names = arena_zeroed(arena, count + 1, sizeof *names);
  for (size_t id = 0; names && id <= count; id++) {
    const Text text = text_from(id ? strings[id - 1] : "");
    names[id] = (FrameName){text, id == 0 || hlo_is_library_file(text)};
  }
  return names;
}

static size_t valid_id(int32_t id, size_t count) {
  return id >= 1 && (size_t)id <= count ? (size_t)id : 0;
}

bool hlo_link_frames(HloModule *module) {
  static const Hlo__FrameIndex__Location nowhere = HLO__FRAME_INDEX__LOCATION__INIT;
  const Hlo__FrameIndex *index = module->proto->hlo_module->stack_frame_index;
  if (!index) return true;
  Arena *arena = &module->arena;
  const FrameName *files = frame_names(arena, index->file_names, index->n_file_names);
  const FrameName *functions = frame_names(arena, index->function_names, index->n_function_names);
  HloFrame *frames = arena_zeroed(arena, index->n_stack_frames, sizeof *frames);
  if (!files || !functions || !frames) return false;
  for (size_t i = 0; i < index->n_stack_frames; i++) {
    const size_t place =
        valid_id(index->stack_frames[i]->file_location_id, index->n_file_locations);
    // A parent that does not come first is none, so stacks have no cycles.
    const size_t parent = valid_id(index->stack_frames[i]->parent_frame_id, i);
    const Hlo__FrameIndex__Location *at = place ? index->file_locations[place - 1] : &nowhere;
    const FrameName *file = &files[valid_id(at->file_name_id, index->n_file_names)];
    const HloFrame *caller = parent ? &frames[parent - 1] : NULL;
    const HloFrame *callers_user = caller ? caller->user : NULL;
    frames[i] = (HloFrame){
        .file = file->text,
        .function = functions[valid_id(at->function_name_id, index->n_function_names)].text,
        .line = at->line,
        .column = at->column,
        .caller = caller,
        .user = file->is_library ? callers_user : &frames[i]};
  }
  module->frames = frames;
  module->frame_count = index->n_stack_frames;
  return true;
}

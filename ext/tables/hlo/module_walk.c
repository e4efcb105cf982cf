#include "tables/hlo/module_walk.h"

bool module_walk_start(void *row, Host *first_host, const Filter *filter, Error *err) {
  (void)err;
  ModuleWalk *walk = row;
  int_map_free(&walk->seen);
  *walk = (ModuleWalk){.run = first_host->run,
                       .filter = filter,
                       .wanted_id = filter_text(filter, "program_id"),
                       .wanted_name = filter_text(filter, "module")};
  return true;
}

void module_walk_finish(void *row) { int_map_free(&((ModuleWalk *)row)->seen); }

static bool enter_host(ModuleWalk *walk, Error *err) {
  walk->host = &walk->run->hosts[walk->next_host++];
  if (!(walk->programs = programs_of(walk->host->profile, err))) return false;
  walk->next_program = 0;
  walk->program_end = walk->programs->list.count;
  if (!walk->wanted_id.data) return true;
  uint64_t id = 0;
  const uint32_t index =
      text_to_uint(walk->wanted_id, &id) ? int_map_get(&walk->programs->by_id, id) : NO_INDEX;
  walk->next_program = index;
  walk->program_end = index == NO_INDEX ? 0 : (size_t)index + 1;
  if (index != NO_INDEX) walk->next_host = walk->run->host_count;
  return true;
}

static Text name_without_id(Text name) {
  uint64_t id = 0;
  return program_id_in_name(name, &id) ? text_head(name, text_find_last_char(name, '(')) : name;
}

bool module_walk_next_program(ModuleWalk *walk, Error *err) {
  for (;;) {
    while (walk->next_program >= walk->program_end) {
      if (walk->next_host == walk->run->host_count || !enter_host(walk, err)) return false;
    }
    walk->program = &walk->programs->list.items[walk->next_program++];
    walk->id = walk->program->id;
    walk->name = name_without_id(walk->program->name);
    if (int_map_get(&walk->seen, walk->id.value) != NO_INDEX) continue;
    const bool is_last_host = walk->next_host == walk->run->host_count;
    return is_last_host || int_map_put(&walk->seen, walk->id.value, 0) || fail_no_memory(err);
  }
}

bool module_walk_next(ModuleWalk *walk, Error *err) {
  while (module_walk_next_program(walk, err)) {
    if (walk->wanted_name.data && !text_equal(walk->name, walk->wanted_name)) continue;
    return hlo_module_of(walk->host->profile, walk->id, &walk->module, err);
  }
  return false;
}

bool module_walk_next_item(ModuleWalk *walk, SelectItems select, Error *err) {
  walk->at++;
  while (walk->at >= walk->end) {
    walk->at = walk->end = 0;
    if (!module_walk_next(walk, err) || (walk->module && !select(walk, err))) return false;
  }
  return true;
}

void module_walk_select_instructions(ModuleWalk *walk, const char *column) {
  const Text name = filter_text(walk->filter, column);
  if (!name.data || !hlo_names_are_unique(walk->module)) {
    walk->end = walk->module->instruction_count;
    return;
  }
  const HloInstruction *instruction = hlo_find(walk->module, name);
  if (!instruction) return;
  walk->at = instruction->index;
  walk->end = walk->at + 1;
}

void module_walk_select_numbered(ModuleWalk *walk, const char *column, int64_t first,
                                 size_t count) {
  const Range range = filter_range(walk->filter, column);
  const int64_t low = max_int(range.low, first);
  const int64_t high = min_int(range.high, first + (int64_t)count - 1);
  if (low > high) return;
  walk->at = (size_t)(low - first);
  walk->end = (size_t)(high - first) + 1;
}

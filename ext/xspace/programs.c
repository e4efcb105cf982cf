#include "xspace/programs.h"

#include "base/number.h"
#include "xspace/fact.h"
#include "xspace/fields.h"

// The protos may take gigabytes, so every level is walked in the file rather than read.
typedef struct Walk {
  const Plane *plane;
  Window window;
  Programs *programs;
  Error *err;
} Walk;

static bool read_stat(Walk *walk, Extent rest, Program *program) {
  uint64_t name_id = 0;
  FileField value = {0};
  while (rest.start < rest.end) {
    FileField field;
    if (!window_field(&walk->window, &rest, &field, walk->err)) return false;
    if (field.tag == STAT_METADATA_ID) name_id = field.value;
    if (field.tag == STAT_BYTES_VALUE || field.tag == STAT_UINT64_VALUE ||
        field.tag == STAT_INT64_VALUE) {
      value = field;
    }
  }
  const Text name = plane_reference(walk->plane, name_id).text;
  if (value.tag == STAT_BYTES_VALUE) {
    if (text_is(name, "Hlo Proto") || text_is(name, "HLO Proto")) program->proto = value.payload;
  } else if (value.tag && text_is(name, "program_id")) {
    program->id = (ProgramId){value.value, true};
  }
  return true;
}

static bool read_metadata(Walk *walk, Extent rest, Program *program) {
  while (rest.start < rest.end) {
    FileField field;
    if (!window_field(&walk->window, &rest, &field, walk->err)) return false;
    if (field.tag == METADATA_STAT && !read_stat(walk, field.payload, program)) return false;
    if (field.tag != METADATA_NAME) continue;
    if (!window_read(&walk->window, field.payload, &program->name, walk->err)) return false;
    if (!arena_keep(&walk->programs->arena, &program->name)) return fail_no_memory(walk->err);
  }
  return true;
}

bool program_id_in_name(Text name, uint64_t *id) {
  const size_t open = text_find_last_char(name, '(');
  if (open == NOT_FOUND || !text_ends_with(name, ")")) return false;
  return text_to_uint(text_skip(text_head(name, name.size - 1), open + 1), id);
}

static bool read_entry(Walk *walk, Extent rest) {
  Program program = {.name = TEXT_OF("")};
  uint64_t key = 0;
  while (rest.start < rest.end) {
    FileField field;
    if (!window_field(&walk->window, &rest, &field, walk->err)) return false;
    if (field.tag == ENTRY_KEY) key = field.value;
    if (field.tag == ENTRY_VALUE && !read_metadata(walk, field.payload, &program)) return false;
  }
  if (program.proto.end == 0) return true;
  if (!program.id.known && !program_id_in_name(program.name, &program.id.value)) {
    program.id.value = key;
  }
  program.id.known = true;
  return array_push(&walk->programs->list, program) || fail_no_memory(walk->err);
}

static bool read_plane(Plane *plane, Programs *programs, Error *err) {
  if (!plane_load(plane, err)) return false;
  Walk walk = {plane, {.source = plane->profile->source}, programs, err};
  bool ok = true;
  for (Extent rest = plane->state.dictionary; ok && rest.start < rest.end;) {
    FileField field;
    ok = window_field(&walk.window, &rest, &field, err) &&
         (field.tag != PLANE_EVENT_METADATA || read_entry(&walk, field.payload));
  }
  window_free(&walk.window);
  if (!ok) plane_locate_error(plane, NULL, err);
  return ok;
}

// Of two programs with one id, the later in the file comes first, and is kept.
static int compare_programs(const void *left, const void *right) {
  const Program *a = left;
  const Program *b = right;
  if (a->id.value != b->id.value) return COMPARE(a->id.value, b->id.value);
  return COMPARE(b->proto.start, a->proto.start);
}

static bool build(Profile *profile, void *fact, Error *err) {
  Programs *programs = fact;
  for (size_t i = 0; i < profile->plane_count; i++) {
    Plane *plane = &profile->planes[i];
    if (text_is(plane->name, "/host:metadata") && !read_plane(plane, programs, err)) return false;
  }
  array_sort(&programs->list, compare_programs);
  uint32_t kept = 0;
  for (size_t i = 0; i < programs->list.count; i++) {
    const Program program = programs->list.items[i];
    if (int_map_get(&programs->by_id, program.id.value) != NO_INDEX) continue;
    if (!int_map_put(&programs->by_id, program.id.value, kept)) return fail_no_memory(err);
    programs->list.items[kept++] = program;
  }
  programs->list.count = kept;
  return true;
}

static void destroy(void *fact) {
  Programs *programs = fact;
  array_free(&programs->list);
  int_map_free(&programs->by_id);
  arena_free(&programs->arena);
}

const Programs *programs_of(Profile *profile, Error *err) {
  static const FactKind programs_fact = {sizeof(Programs), build, destroy};
  return fact_get(profile, &programs_fact, err);
}

#include "xspace/plane.h"

#include "base/parallel.h"
#include "xspace/dictionary.h"
#include "xspace/fact.h"
#include "xspace/fields.h"
#include "xspace/line.h"

// Later timestamps (26 days) are Unix times; as picoseconds they would not fit 64 bits.
#define EPOCH_THRESHOLD_NS (INT64_MAX / 4 / 1000)

void plane_locate_error(const Plane *plane, const Line *line, Error *err) {
  if (err->code != ERROR_CORRUPT && err->code != ERROR_TOO_LARGE) return;
  const char *file = source_label(plane->profile->source);
  if (line) {
    error_locate(err, "%s: plane '%.*s', line '%.*s'", file, TEXT_ARGS(plane->name),
                 TEXT_ARGS(line->name));
  } else {
    error_locate(err, "%s: plane '%.*s'", file, TEXT_ARGS(plane->name));
  }
  error_advise(err, err->code == ERROR_CORRUPT
                        ? "the file is damaged: copy it again, or record a new profile"
                        : "record a shorter profile");
}

static PlaneKind kind_of(Text name) {
  if (text_starts_with(name, "/host:CPU")) return PLANE_HOST;
  if (text_starts_with(name, "/device:GPU:")) return PLANE_GPU;
  if (!text_starts_with(name, "/device:TPU:")) return PLANE_OTHER;
  return text_contains(name, " SparseCore") ? PLANE_SPARSE_CORE : PLANE_TPU;
}

static bool read_name(Plane *plane, Window *window, Text *name, Error *err) {
  for (Extent rest = plane->extent; rest.start < rest.end;) {
    FileField field;
    if (!window_field(window, &rest, &field, err)) return false;
    if (field.tag == PLANE_NAME) return window_read(window, field.payload, name, err);
  }
  return true;
}

bool plane_init(Plane *plane, Profile *profile, Window *window, const FileField *field,
                Error *err) {
  plane->profile = profile;
  plane->offset = field->offset + 1;
  plane->extent = field->payload;
  Text name = NO_TEXT;
  if (!read_name(plane, window, &name, err)) return false;
  buffer_add_utf8(&plane->state.name, name);
  plane->name = buffer_text(&plane->state.name);
  plane->kind = kind_of(plane->name);
  plane->had_invalid_utf8 = !text_is_utf8(name);
  return !plane->state.name.failed || fail_no_memory(err);
}

static void free_lines(Plane *plane) {
  for (size_t i = 0; i < plane->line_count; i++) line_free(&plane->lines[i]);
  free(plane->lines);
  plane->lines = NULL;
  plane->line_count = 0;
}

void plane_free(Plane *plane) {
  free_lines(plane);
  dictionary_free(plane);
  buffer_free(&plane->state.name);
}

static void note_dictionary_field(struct PlaneState *state, const FileField *field) {
  if (state->dictionary.end == 0) state->dictionary.start = field->offset;
  state->dictionary.end = field->payload.end;
  state->type_entries += field->tag == PLANE_EVENT_METADATA;
  state->stat_name_entries += field->tag == PLANE_STAT_METADATA;
}

static bool find_lines(void *context, Error *err) {
  Plane *plane = context;
  Window window = {.source = plane->profile->source};
  ARRAY(Line) lines = {0};
  plane->state.dictionary = (Extent){0};
  plane->state.type_entries = plane->state.stat_name_entries = 0;
  bool ok = true;
  for (Extent rest = plane->extent; ok && rest.start < rest.end;) {
    FileField field;
    ok = window_field(&window, &rest, &field, err);
    if (!ok || field.tag == PLANE_NAME) continue;
    if (field.tag == PLANE_ID) {
      plane->file_id = (int64_t)field.value;
    } else if (field.tag == PLANE_LINE) {
      const Line line = {.plane = plane, .offset = field.offset, .extent = field.payload};
      ok = array_push(&lines, line) || fail_no_memory(err);
    } else {
      note_dictionary_field(&plane->state, &field);
    }
  }
  window_free(&window);
  plane->lines = lines.items;
  plane->line_count = lines.count;
  if (ok) return true;
  free_lines(plane);
  plane_locate_error(plane, NULL, err);
  return false;
}

static bool load_names(void *plane, Error *err) { return dictionary_load(plane, err); }

bool plane_load_names(Plane *plane, Error *err) {
  return lazy_run(&plane->state.lines_found, find_lines, plane, err) &&
         lazy_run(&plane->state.named, load_names, plane, err);
}

// The part after the last line is the dictionaries, which a core reads while another is busy with
// a long line.
static bool outline_part(void *context, size_t index, Error *err) {
  Plane *plane = context;
  return index < plane->line_count ? line_outline(&plane->lines[index], err)
                                   : plane_load_names(plane, err);
}

static bool outline_parts(Plane *plane, bool with_names, Error *err) {
  if (!lazy_run(&plane->state.lines_found, find_lines, plane, err)) return false;
  const size_t parts = plane->line_count + (with_names && plane->line_count);
  if (parallel_for(parts, outline_part, plane, err)) return true;
  for (size_t i = 0; i < plane->line_count; i++) {
    Line *line = &plane->lines[i];
    line_free(line);
    *line = (Line){.plane = plane, .offset = line->offset, .extent = line->extent};
  }
  return false;
}

static bool outline(void *plane, Error *err) { return outline_parts(plane, false, err); }

static bool outline_with_names(void *plane, Error *err) { return outline_parts(plane, true, err); }

static bool find_epoch(Profile *profile, void *fact, Error *err) {
  int64_t *epoch_ns = fact;
  for (size_t i = 0; i < profile->plane_count; i++) {
    Plane *plane = &profile->planes[i];
    if (!lazy_run(&plane->state.outlined, outline, plane, err)) return false;
    for (size_t j = 0; j < plane->line_count; j++) {
      const int64_t stamp = plane->lines[j].timestamp_ns;
      if (stamp > EPOCH_THRESHOLD_NS && (*epoch_ns == 0 || stamp < *epoch_ns)) *epoch_ns = stamp;
    }
  }
  return true;
}

bool profile_epoch_ns(Profile *profile, int64_t *out, Error *err) {
  static const FactKind epoch_fact = {sizeof(int64_t), find_epoch, NULL};
  const int64_t *epoch_ns = fact_get(profile, &epoch_fact, err);
  if (epoch_ns) *out = *epoch_ns;
  return epoch_ns;
}

static bool load(void *context, Error *err) {
  Plane *plane = context;
  if (!lazy_run(&plane->state.outlined, outline_with_names, plane, err) ||
      !plane_load_names(plane, err))
    return false;
  for (size_t i = 0; i < plane->line_count; i++) {
    Line *line = &plane->lines[i];
    int64_t epoch_ns = 0;
    const bool is_epoch = line->timestamp_ns > EPOCH_THRESHOLD_NS;
    if (is_epoch && !profile_epoch_ns(plane->profile, &epoch_ns, err)) return false;
    line->origin_ps = (line->timestamp_ns - epoch_ns) * 1000;
    plane->had_invalid_utf8 |= line->had_invalid_utf8;
  }
  return true;
}

bool plane_load(Plane *plane, Error *err) {
  return lazy_run(&plane->state.loaded, load, plane, err);
}

static bool load_listed(void *planes, size_t index, Error *err) {
  return plane_load(((Plane **)planes)[index], err);
}

bool planes_load(Profile *profile, unsigned kinds, Error *err) {
  ARRAY(Plane *) pending = {0};
  bool ok = true;
  for (size_t i = 0; ok && i < profile->plane_count; i++) {
    Plane *plane = &profile->planes[i];
    if (!(kinds & PLANES_OF(plane->kind)) || lazy_is_done(&plane->state.loaded)) continue;
    ok = array_push(&pending, plane) || fail_no_memory(err);
  }
  ok = ok && parallel_for(pending.count, load_listed, pending.items, err);
  array_free(&pending);
  return ok;
}

const Line *plane_line(const Plane *plane, const char *name) {
  for (size_t i = 0; i < plane->line_count; i++) {
    if (text_is(plane->lines[i].name, name)) return &plane->lines[i];
  }
  return NULL;
}

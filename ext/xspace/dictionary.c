#include "xspace/dictionary.h"

#include "xspace/fields.h"
#include "xspace/profile.h"

typedef struct Loader {
  Plane *plane;
  Window window;
  Buffer repaired;
  Buffer plane_stats;
  Text bytes;       // Of the field being loaded...
  uint64_t offset;  // ...and where they are in the file.
  Error *err;
} Loader;

static bool id_map_init(IdMap *map, size_t entries) {
  // Writers count from 1, but leave gaps where they drop entries.
  map->direct_count = 4 * entries + 64;
  map->direct = calloc(map->direct_count, sizeof *map->direct);
  return map->direct;
}

static bool id_map_put(IdMap *map, uint64_t id, uint32_t index) {
  if (id >= map->direct_count) return int_map_put(&map->others, id, index);
  map->direct[id] = index;
  return true;
}

static void id_map_free(IdMap *map) {
  free(map->direct);
  int_map_free(&map->others);
  *map = (IdMap){0};
}

static bool expect_end(const Loader *loader, Wire wire) {
  if (wire_at_end(&wire)) return true;
  const uint64_t inside = (uint64_t)((const char *)wire.pos - loader->bytes.data);
  wire_explain(wire, loader->offset + inside, loader->err);
  return false;
}

static bool check_stat(const Loader *loader, Text bytes) {
  Wire wire = wire_over(bytes);
  for (WireField field; wire_next(&wire, &field);) continue;
  return expect_end(loader, wire);
}

static bool repair_name(Loader *loader, Text *name) {
  if (text_is_utf8(*name)) return true;
  loader->plane->had_invalid_utf8 = true;
  buffer_clear(&loader->repaired);
  buffer_add_utf8(&loader->repaired, *name);
  *name = buffer_text(&loader->repaired);
  if (!loader->repaired.failed && arena_keep(&loader->plane->state.arena, name)) return true;
  return fail_no_memory(loader->err);
}

static bool read_entry(const Loader *loader, uint64_t *key, Text *value) {
  *key = 0;
  *value = NO_TEXT;
  Wire wire = wire_over(loader->bytes);
  for (WireField field; wire_next(&wire, &field);) {
    if (field.tag == ENTRY_KEY) *key = field.value;
    if (field.tag == ENTRY_VALUE) *value = field.bytes;
  }
  return expect_end(loader, wire);
}

static bool load_stat_name(Loader *loader) {
  uint64_t id = 0;
  Text message;
  if (!read_entry(loader, &id, &message)) return false;
  Text name = TEXT_OF("");
  Wire wire = wire_over(message);
  for (WireField field; wire_next(&wire, &field);) {
    if (field.tag == METADATA_NAME) name = field.bytes;
  }
  if (!expect_end(loader, wire) || !repair_name(loader, &name)) return false;
  const uint32_t index = interner_add(&loader->plane->state.stat_names, name);
  if (index != NO_INDEX && id_map_put(&loader->plane->stat_ids, id, index)) return true;
  return fail_no_memory(loader->err);
}

static EventType empty_type(uint64_t id, Text message) {
  return (EventType){(int64_t)id, TEXT_OF(""), TEXT_OF(""), {wire_over(message), METADATA_STAT}};
}

static bool load_type(Loader *loader) {
  Plane *plane = loader->plane;
  if (!arena_keep(&plane->state.arena, &loader->bytes)) return fail_no_memory(loader->err);
  uint64_t id = 0;
  Text message;
  if (!read_entry(loader, &id, &message)) return false;

  EventType type = empty_type(id, message);
  Wire wire = wire_over(message);
  for (WireField field; wire_next(&wire, &field);) {
    if (field.tag == METADATA_NAME) type.name = field.bytes;
    if (field.tag == METADATA_DISPLAY_NAME) type.display_name = field.bytes;
    if (field.tag == METADATA_STAT && !check_stat(loader, field.bytes)) return false;
  }
  if (!expect_end(loader, wire)) return false;
  if (!repair_name(loader, &type.name) || !repair_name(loader, &type.display_name)) return false;

  uint32_t index = id_map_get(&plane->type_ids, id);
  if (index == 0) {
    if (plane->type_count > plane->state.type_entries) {
      return fail(loader->err, ERROR_CHANGED, "the file changed while it was being read");
    }
    index = (uint32_t)plane->type_count++;
  }
  plane->types[index] = type;
  return id_map_put(&plane->type_ids, id, index) || fail_no_memory(loader->err);
}

static bool load_field(Loader *loader, const FileField *field) {
  const bool is_type = field->tag == PLANE_EVENT_METADATA && loader->plane->line_count > 0;
  if (!is_type && field->tag != PLANE_STAT_METADATA && field->tag != PLANE_STAT) return true;

  Text whole;
  const Extent extent = {field->offset, field->payload.end};
  if (!window_read(&loader->window, extent, &whole, loader->err)) return false;
  loader->bytes = text_skip(whole, field->payload.start - field->offset);
  loader->offset = field->payload.start;
  if (is_type) return load_type(loader);
  if (field->tag == PLANE_STAT_METADATA) return load_stat_name(loader);
  buffer_add(&loader->plane_stats, whole);
  return check_stat(loader, loader->bytes);
}

static bool load_all(Loader *loader) {
  Plane *plane = loader->plane;
  struct PlaneState *state = &plane->state;
  const size_t type_entries = plane->line_count ? state->type_entries : 0;
  plane->types = arena_zeroed(&state->arena, type_entries + 1, sizeof *plane->types);
  if (!plane->types || !id_map_init(&plane->type_ids, type_entries) ||
      !id_map_init(&plane->stat_ids, state->stat_name_entries) ||
      interner_add(&state->stat_names, TEXT_OF("")) == NO_INDEX) {
    return fail_no_memory(loader->err);
  }
  plane->types[plane->type_count++] = empty_type(0, NO_TEXT);

  for (Extent rest = state->dictionary; rest.start < rest.end;) {
    FileField field;
    if (!window_field(&loader->window, &rest, &field, loader->err)) return false;
    if (!load_field(loader, &field)) return false;
  }

  Text stats = buffer_text(&loader->plane_stats);
  if (loader->plane_stats.failed || !arena_keep(&state->arena, &stats)) {
    return fail_no_memory(loader->err);
  }
  plane->stats = (StatList){wire_over(stats), PLANE_STAT};
  plane->stat_names = state->stat_names.keys.items;
  plane->stat_name_count = state->stat_names.keys.count;
  return true;
}

bool dictionary_load(Plane *plane, Error *err) {
  Loader loader = {.plane = plane, .window = {.source = plane->profile->source}, .err = err};
  const bool ok = load_all(&loader);
  window_free(&loader.window);
  buffer_free(&loader.repaired);
  buffer_free(&loader.plane_stats);
  if (ok) return true;
  dictionary_free(plane);
  plane_locate_error(plane, NULL, err);
  return false;
}

void dictionary_free(Plane *plane) {
  id_map_free(&plane->type_ids);
  id_map_free(&plane->stat_ids);
  interner_free(&plane->state.stat_names);
  arena_free(&plane->state.arena);
  plane->types = NULL;
  plane->stat_names = NULL;
  plane->type_count = plane->stat_name_count = 0;
}

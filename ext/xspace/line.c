#include "xspace/line.h"

#include "xspace/event_index.h"
#include "xspace/fields.h"
#include "xspace/profile.h"

// Event indexes are 32 bits wide, with room for NO_INDEX and for "index plus one".
#define MAX_EVENTS (UINT32_MAX - CHUNK_BYTES)

typedef struct Outline {
  Line *line;
  Window window;
  Extent rest;
  Extent name;
  Extent display_name;
  ARRAY(Chunk) chunks;
  uint64_t chunk_limit;  // An event from here on starts a new chunk.
} Outline;

// The hot loop: counts the short events that lie in the window and in the current chunk.
static void hop_over_events(Outline *outline) {
  if (outline->rest.start >= outline->chunk_limit) return;
  const Wire ahead = window_ahead(&outline->window, outline->rest);
  const size_t size = (size_t)(ahead.end - ahead.pos);
  const uint64_t chunk_left = outline->chunk_limit - outline->rest.start;
  const size_t limit = size < chunk_left ? size : chunk_left;
  size_t at = 0;
  uint32_t count = 0;
  while (at < limit && ahead.pos[at] == LINE_EVENT) {
    const size_t length = ahead.pos[at + 1];  // Within the window's padding at worst.
    if (length >= 0x80 || at + 2 + length > size) break;
    at += 2 + length;
    count++;
  }
  outline->rest.start += at;
  outline->line->event_count += count;
}

static bool add_event(Outline *outline, uint64_t offset, Error *err) {
  Line *line = outline->line;
  if (offset >= outline->chunk_limit) {
    if (line->event_count >= MAX_EVENTS) {
      return fail(err, ERROR_TOO_LARGE, "more than 4 billion events on one line");
    }
    if (!array_push(&outline->chunks, (Chunk){offset, line->event_count})) {
      return fail_no_memory(err);
    }
    outline->chunk_limit = offset + CHUNK_BYTES;
  }
  line->event_count++;
  return true;
}

static bool read_fields(Outline *outline, Error *err) {
  Line *line = outline->line;
  while (outline->rest.start < outline->rest.end) {
    FileField field;
    if (!window_field(&outline->window, &outline->rest, &field, err)) return false;
    if (field.tag == LINE_EVENT && !add_event(outline, field.offset, err)) return false;
    if (field.tag == LINE_ID) line->file_id = (int64_t)field.value;
    if (field.tag == LINE_TIMESTAMP_NS) line->timestamp_ns = (int64_t)field.value;
    if (field.tag == LINE_DURATION_PS) line->duration_ps = (int64_t)field.value;
    if (field.tag == LINE_DISPLAY_ID) line->display_id = (int64_t)field.value;
    if (field.tag == LINE_NAME) outline->name = field.payload;
    if (field.tag == LINE_DISPLAY_NAME) outline->display_name = field.payload;
    hop_over_events(outline);
  }
  return array_push(&outline->chunks, (Chunk){line->extent.end, line->event_count}) ||
         fail_no_memory(err);
}

static bool append_name(Outline *outline, Extent extent, Error *err) {
  Text name = NO_TEXT;
  if (extent.start < extent.end && !window_read(&outline->window, extent, &name, err)) return false;
  outline->line->had_invalid_utf8 |= !text_is_utf8(name);
  buffer_add_utf8(&outline->line->names, name);
  return !outline->line->names.failed || fail_no_memory(err);
}

static bool read_names(Outline *outline, Error *err) {
  Line *line = outline->line;
  if (!append_name(outline, outline->name, err)) return false;
  const size_t name_size = line->names.size;
  if (!append_name(outline, outline->display_name, err)) return false;
  line->name = text_head(buffer_text(&line->names), name_size);
  line->display_name = text_skip(buffer_text(&line->names), name_size);
  return true;
}

bool line_outline(Line *line, Error *err) {
  Outline outline = {
      .line = line,
      .window = {.source = line->plane->profile->source, .wanted_end = line->extent.end},
      .rest = line->extent};
  line->indexes = line_indexes_new();
  bool ok = (line->indexes || fail_no_memory(err)) && read_fields(&outline, err);
  line->chunks = outline.chunks.items;
  line->chunk_count = ok ? (uint32_t)outline.chunks.count - 1 : 0;

  // A damaged line's name is wanted too, for the message.
  Error ignored;
  outline.window.wanted_end = 0;
  ok = read_names(&outline, ok ? err : &ignored) && ok;
  window_free(&outline.window);
  if (!ok) plane_locate_error(line->plane, line, err);
  return ok;
}

void line_free(Line *line) {
  free(line->chunks);
  buffer_free(&line->names);
  line_indexes_free(line->indexes);
}

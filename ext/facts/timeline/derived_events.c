#include "facts/timeline/derived_events.h"

#include "base/number.h"

enum { BLOCK_EVENTS = 4096, VARINT_BYTES = 10 };

bool derived_events_add(DerivedEvents *events, DerivedEvent event) {
  return array_push(&events->loose, event) && ++events->count;
}

static char *put_varint(char *at, uint64_t value) {
  for (; value >= 0x80; value >>= 7) *at++ = (char)(value | 0x80);
  *at++ = (char)value;
  return at;
}

// Starts and details hardly ever go down, so each is stored as the step from the one before.
static void pack_event(Buffer *out, const DerivedEvent *event, const DerivedEvent *before) {
  char bytes[4 * VARINT_BYTES];
  char *at = put_varint(bytes, (uint64_t)(event->start_ps - before->start_ps));
  at = put_varint(at, (uint64_t)event->duration_ps);
  at = put_varint(at, event->type);
  at = put_varint(at, event->detail - before->detail);
  buffer_add(out, (Text){bytes, (size_t)(at - bytes)});
}

static void unpack_event(Wire *wire, DerivedEvent *event) {
  uint64_t values[4] = {0};
  for (size_t i = 0; i < COUNT_OF(values); i++) (void)wire_varint(wire, &values[i]);
  *event = (DerivedEvent){event->start_ps + (int64_t)values[0], (int64_t)values[1],
                          (uint32_t)values[2], event->detail + (uint32_t)values[3]};
}

static bool pack_block(DerivedEvents *events, size_t *open, size_t open_count) {
  EventBlock block = {events->packed.size, 0, INT64_MAX, INT64_MIN};
  DerivedEvent before = {0};
  size_t next_open = 0;
  while (next_open < open_count && open[next_open] < events->settled) next_open++;
  for (size_t i = events->settled; i < events->loose.count; i++) {
    const DerivedEvent event = events->loose.items[i];
    if (next_open < open_count && open[next_open] == i) {
      open[next_open++] = events->settled;
      events->loose.items[events->settled++] = event;
      continue;
    }
    pack_event(&events->packed, &event, &before);
    block.count++;
    block.first_start_ps = min_int(block.first_start_ps, event.start_ps);
    block.last_end_ps = max_int(block.last_end_ps, event.start_ps + event.duration_ps);
    before = event;
  }
  events->loose.count = events->settled;
  return !events->packed.failed && array_push(&events->blocks, block);
}

bool derived_events_pack(DerivedEvents *events, size_t *open, size_t open_count) {
  return events->loose.count - events->settled < BLOCK_EVENTS ||
         pack_block(events, open, open_count);
}

bool derived_events_seal(DerivedEvents *events) {
  return events->blocks.count == 0 || pack_block(events, NULL, 0);
}

void derived_events_free(DerivedEvents *events) {
  array_free(&events->loose);
  array_free(&events->blocks);
  buffer_free(&events->packed);
  *events = (DerivedEvents){0};
}

static bool enter_block(DerivedReader *reader) {
  const DerivedEvents *events = reader->events;
  while (reader->next_block < events->blocks.count) {
    const EventBlock *block = &events->blocks.items[reader->next_block++];
    if (block->count > 0 && block->first_start_ps <= reader->last_start_ps &&
        block->last_end_ps >= reader->first_end_ps) {
      reader->wire = wire_over(text_skip(buffer_text(&events->packed), block->offset));
      reader->left_in_block = block->count;
      reader->event = (DerivedEvent){0};
      return true;
    }
    reader->taken += block->count;
  }
  return false;
}

bool derived_reader_next(DerivedReader *reader) {
  if (reader->taken < reader->events->loose.count) {
    reader->event = reader->events->loose.items[reader->taken++];
    return true;
  }
  if (reader->left_in_block == 0 && !enter_block(reader)) return false;
  unpack_event(&reader->wire, &reader->event);
  reader->left_in_block--;
  reader->taken++;
  return true;
}

#include "xspace/scan.h"

#include "base/cpu.h"
#include "base/number.h"
#include "xspace/fields.h"
#include "xspace/padded_varint.h"
#include "xspace/profile.h"

enum { CHUNKS_PER_PIECE = 8 };

bool line_split(const Line *line, Pieces *pieces, Error *err) {
  for (uint32_t first = 0; first < line->chunk_count; first += CHUNKS_PER_PIECE) {
    const uint32_t end = (uint32_t)min_int(first + CHUNKS_PER_PIECE, line->chunk_count);
    if (!array_push(pieces, (Piece){line, first, end})) return fail_no_memory(err);
  }
  return true;
}

static inline void clear_stats(Scan *scan) {
  for (uint32_t left = scan->present; left; left &= left - 1) {
    Stat *stat = &scan->stats[__builtin_ctz(left)];
    stat->kind = STAT_ABSENT;
    stat->reference = 0;
  }
  scan->present = 0;
}

static bool stop(Scan *scan) {
  plane_locate_error(scan->line->plane, scan->line, scan->err);
  scan->failed = true;
  scan->rest.start = scan->rest.end;
  scan->ahead = wire_over(NO_TEXT);
  return false;
}

// `wire` is in the window, and stands at a malformed field.
static bool stop_at(Scan *scan, Wire wire) {
  wire_explain(wire, scan->window.start + (uint64_t)(wire.pos - scan->window.data), scan->err);
  return stop(scan);
}

static bool pick_stat(Scan *scan, Wire *message) {
  uint32_t name = 0;
  Stat stat;
  if (!stat_decode(scan->line->plane, message, &name, &stat)) return false;
  const uint8_t slot = scan->picker->slots[name];
  if (!slot) return true;
  scan->stats[slot - 1] = stat;
  scan->present |= 1U << (slot - 1);
  return true;
}

// Decodes an event with its fields in any order, or says what is wrong with it.
static OUT_OF_LINE bool decode_any_event(Scan *scan, Wire wire) {
  Event *event = &scan->event;
  event->file_type_id = event->offset_ps = event->duration_ps = 0;
  event->occurrences = NO_INT;
  event->stats.wire = wire;
  clear_stats(scan);
  for (WireField field; wire_next(&wire, &field);) {
    if (field.tag == EVENT_METADATA_ID) event->file_type_id = (int64_t)field.value;
    if (field.tag == EVENT_DURATION_PS) event->duration_ps = (int64_t)field.value;
    if (field.tag == EVENT_OFFSET_PS || field.tag == EVENT_OCCURRENCES) {
      event->offset_ps = field.tag == EVENT_OFFSET_PS ? (int64_t)field.value : 0;
      event->occurrences = field.tag == EVENT_OCCURRENCES ? (int64_t)field.value : NO_INT;
    }
    if (field.tag == EVENT_STAT && scan->picker) {
      Wire message = wire_over(field.bytes);
      if (!pick_stat(scan, &message)) return stop_at(scan, message);
    }
  }
  return wire_at_end(&wire) || stop_at(scan, wire);
}

// Reads a stat's value, in [p, end), unless it is of a rare kind or more follows it.
ALWAYS_INLINE bool decode_usual_value(const Plane *plane, const uint8_t *p, const uint8_t *end,
                                      Stat *stat, bool bmi2) {
  uint64_t value = 0;
  const uint8_t *after = padded_varint(p + 1, end, &value, bmi2);
  if (after == end && (*p == STAT_UINT64_VALUE || *p == STAT_INT64_VALUE)) {
    stat->kind = *p == STAT_UINT64_VALUE ? STAT_UINT : STAT_INT;
    stat->reference = 0;
    stat->integer = (int64_t)value;
    return true;
  }
  if (after == end && *p == STAT_REF_VALUE) {
    *stat = plane_reference(plane, value);
    return true;
  }
  if (*p != STAT_STR_VALUE || after > end || value != (uint64_t)(end - after)) return false;
  *stat = (Stat){.kind = STAT_TEXT, .text = {(const char *)after, value}};
  return true;
}

static OUT_OF_LINE bool pick_rare_stat(Scan *scan, const uint8_t *p, const uint8_t *end) {
  Wire message = {p, end};
  return pick_stat(scan, &message);
}

// Picks the stat in [p, end), or passes over it on seeing its id.
ALWAYS_INLINE bool pick_usual_stat(Scan *scan, const StatPicker *picker, const uint8_t *p,
                                   const uint8_t *end, bool bmi2) {
  if (__builtin_expect(end - p < 4 || p[0] != STAT_METADATA_ID, 0))
    return pick_rare_stat(scan, p, end);
  const uint8_t *value = p + 2;
  unsigned slot = picker->by_id[p[1] & 0x7f];
  if (__builtin_expect(p[1] >= 0x80, 0)) {
    uint64_t id = 0;
    value = short_varint(p + 1, end, &id);
    if (value >= end) return pick_rare_stat(scan, p, end);
    slot = picker->slots[id_map_get(&picker->plane->stat_ids, id)];
  }
  if (!slot) return true;
  scan->present |= 1U << (slot - 1);
  return decode_usual_value(picker->plane, value, end, &scan->stats[slot - 1], bmi2) ||
         pick_rare_stat(scan, p, end);
}

// Decodes an event as protobuf writes it, fields ascending. False for anything else.
ALWAYS_INLINE bool decode_usual_event(Scan *scan, const uint8_t *p, const uint8_t *end, bool bmi2) {
  uint64_t type_id = 0;
  uint64_t offset_ps = 0;
  uint64_t duration_ps = 0;
  if (p < end && *p == EVENT_METADATA_ID) p = short_varint(p + 1, end, &type_id);
  if (p < end && *p == EVENT_OFFSET_PS) p = padded_varint(p + 1, end, &offset_ps, bmi2);
  if (p < end && *p == EVENT_DURATION_PS) p = padded_varint(p + 1, end, &duration_ps, bmi2);
  Event *event = &scan->event;
  event->file_type_id = (int64_t)type_id;
  event->offset_ps = (int64_t)offset_ps;
  event->duration_ps = (int64_t)duration_ps;
  event->occurrences = NO_INT;
  event->stats.wire = (Wire){p, end};

  const StatPicker *picker = scan->picker;
  if (!picker) {
    while (p < end && p[0] == EVENT_STAT && p[1] < 0x80) p += 2 + p[1];
    if (p >= end) return p == end;
  }
  clear_stats(scan);
  while (p < end && *p == EVENT_STAT) {
    uint64_t size = 0;
    p = short_varint(p + 1, end, &size);
    if (p > end || size > (uint64_t)(end - p)) return false;
    if (picker && !pick_usual_stat(scan, picker, p, p + size, bmi2)) return false;
    p += size;
  }
  return p == end;
}

// Passes over other fields and brings the next event into the window. Without one, `pos` is NULL.
static OUT_OF_LINE Wire fetch_event(Scan *scan) {
  FileField field = {0};
  Text bytes = NO_TEXT;
  bool ok = true;
  while (ok && field.tag != LINE_EVENT && scan->rest.start < scan->rest.end) {
    ok = window_field(&scan->window, &scan->rest, &field, scan->err);
  }
  if (ok && field.tag == LINE_EVENT)
    ok = window_read(&scan->window, field.payload, &bytes, scan->err);
  if (!ok) stop(scan);
  scan->event.offset = field.offset;
  scan->ahead = window_ahead(&scan->window, scan->rest);
  return bytes.data ? wire_over(bytes) : (Wire){NULL, NULL};
}

ALWAYS_INLINE bool next_event(Scan *scan, bool bmi2) {
  Event *event = &scan->event;
  const uint8_t *p = scan->ahead.pos;
  const size_t left = (size_t)(scan->ahead.end - p);
  Wire payload;
  if (left >= 2 && p[0] == LINE_EVENT && p[1] < 0x80 && p[1] <= left - 2) {
    payload = (Wire){p + 2, p + 2 + p[1]};
    event->offset = scan->rest.start;
    scan->rest.start += 2U + p[1];
    scan->ahead.pos = payload.end;
  } else {
    payload = fetch_event(scan);
    if (!payload.pos) return false;
  }
  if (!decode_usual_event(scan, payload.pos, payload.end, bmi2) &&
      !decode_any_event(scan, payload)) {
    return false;
  }
  const Line *line = scan->line;
  if (scan->next_index >= scan->end_index) {
    // Callers index arrays by event, so the count must hold even if the bytes do not.
    error_set(scan->err, ERROR_CORRUPT, "the file changed while it was being read");
    return stop(scan);
  }
  event->index = scan->next_index++;
  event->type = id_map_get(&line->plane->type_ids, (uint64_t)event->file_type_id);
  event->start_ps = line->origin_ps + event->offset_ps;
  return true;
}

static bool next_event_anywhere(Scan *scan) { return next_event(scan, false); }

#ifdef __x86_64__
__attribute__((target("bmi,bmi2")))
#endif
static bool
next_event_with_bmi2(Scan *scan) {
  return next_event(scan, true);
}

void scan_piece(Scan *scan, Piece piece, const StatPicker *picker, Error *err) {
  const Line *line = piece.line;
  Source *source = line->plane->profile->source;
  if (scan->window.source != source) {
    scan->window.source = source;
    scan->window.size = 0;
  }
  scan->next = cpu_has_avx2_and_bmi2() ? next_event_with_bmi2 : next_event_anywhere;
  scan->line = line;
  scan->failed = false;
  scan->picker = picker && picker->known ? picker : NULL;
  scan->err = err;
  scan->event.stats.tag = EVENT_STAT;
  clear_stats(scan);
  scan_seek(scan, line->chunks[piece.first_chunk].offset,
            line->chunks[piece.first_chunk].first_event);
  scan->rest.end = line->chunks[piece.end_chunk].offset;
  scan->end_index = line->chunks[piece.end_chunk].first_event;
  scan->window.wanted_end = scan->rest.end;
  scan->ahead = window_ahead(&scan->window, scan->rest);
}

void scan_line(Scan *scan, const Line *line, const StatPicker *picker, Error *err) {
  scan_piece(scan, (Piece){line, 0, line->chunk_count}, picker, err);
}

void scan_seek(Scan *scan, uint64_t offset, uint32_t index) {
  scan->rest = (Extent){offset, scan->line->extent.end};
  scan->ahead = window_ahead(&scan->window, scan->rest);
  scan->next_index = index;
  scan->end_index = scan->line->event_count;
  scan->window.wanted_end = 0;
}

void scan_skip_types(Scan *scan, const bool *wanted) {
  const IdMap *type_ids = &scan->line->plane->type_ids;
  const uint8_t *p = scan->ahead.pos;
  const uint8_t *end = scan->ahead.end;
  uint32_t skipped = 0;
  while (end - p > 3 && p[0] == LINE_EVENT && p[1] < 0x80 && p[1] <= end - p - 2 &&
         p[2] == EVENT_METADATA_ID) {
    const uint8_t *next = p + 2 + p[1];
    uint64_t id = 0;
    if (short_varint(p + 3, next, &id) > next || wanted[id_map_get(type_ids, id)]) break;
    p = next;
    skipped++;
  }
  scan->rest.start += (uint64_t)(p - scan->ahead.pos);
  scan->ahead.pos = p;
  scan->next_index += skipped;
}

bool scan_stats_ended(Scan *scan, StatList rest) {
  return wire_at_end(&rest.wire) || stop_at(scan, rest.wire);
}

bool scan_finish(Scan *scan) {
  window_free(&scan->window);
  scan->ahead = wire_over(NO_TEXT);
  return !scan->failed;
}

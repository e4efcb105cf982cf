#include "xspace/space.h"

#include <inttypes.h>

#include "source/identify.h"

// Protobuf names no types, so other messages parse as an XSpace too. These many planes, and
// these many bytes of each, decide whether it is one.
enum { SAMPLED_PLANES = 32, SAMPLED_BYTES = 256 };

enum { PLANE_ID_NUMBER = 1, PLANE_NAME_NUMBER = 2, PLANE_LAST_NUMBER = 6 };

typedef struct Evidence {
  size_t sampled;
  size_t planes;
  size_t impostors;
  size_t unknown_fields;
  bool has_familiar_name;
} Evidence;

static void weigh_plane(Text head, Evidence *evidence) {
  bool fits = false;
  bool clashes = false;
  bool has_unknown = false;
  Wire wire = wire_over(head);
  for (WireField field; wire_header(&wire, &field);) {
    const uint32_t number = field.tag >> 3;
    const WireType type = field.tag & 7;
    const Text rest = {(const char *)wire.pos, (size_t)(wire.end - wire.pos)};
    const Text payload = text_head(rest, type == WIRE_BYTES ? field.value : 0);
    wire.pos += payload.size;
    if (number > PLANE_LAST_NUMBER) {
      has_unknown = true;
    } else if (type != (number == PLANE_ID_NUMBER ? WIRE_VARINT : WIRE_BYTES)) {
      clashes = true;
    } else if (number != PLANE_ID_NUMBER) {
      fits = true;
      evidence->has_familiar_name |=
          number == PLANE_NAME_NUMBER &&
          (text_starts_with(payload, "/host:") || text_starts_with(payload, "/device:"));
    }
  }
  evidence->planes += fits && !clashes;
  evidence->impostors += clashes || (has_unknown && !fits);
}

static bool read_head(Window *window, Extent extent, Text *head, Error *err) {
  if (extent.end - extent.start > SAMPLED_BYTES) extent.end = extent.start + SAMPLED_BYTES;
  return window_read(window, extent, head, err);
}

static bool sample_plane(Window *window, Extent plane, Evidence *evidence, Error *err) {
  if (evidence->sampled++ >= SAMPLED_PLANES) return true;
  Text head;
  if (!read_head(window, plane, &head, err)) return false;
  weigh_plane(head, evidence);
  return true;
}

static bool is_xspace(const Space *space, const Evidence *evidence) {
  if (evidence->has_familiar_name) return true;
  if (evidence->planes || evidence->impostors) return evidence->planes > evidence->impostors;
  return (evidence->sampled || space->notes.count) && !evidence->unknown_fields;
}

static bool keep_field(Window *window, Space *space, FileField field, Evidence *evidence,
                       Error *err) {
  if (field.tag == SPACE_ERROR || field.tag == SPACE_WARNING || field.tag == SPACE_HOSTNAME) {
    return space->notes.count == MAX_NOTES || array_push(&space->notes, field) ||
           fail_no_memory(err);
  }
  if (field.tag != SPACE_PLANE) {
    evidence->unknown_fields++;
    return true;
  }
  if (space->planes.count == MAX_PLANES) {
    error_set(err, ERROR_TOO_LARGE, "%s: byte %" PRIu64 ": more than the limit of %d planes",
              source_label(window->source), field.offset, MAX_PLANES);
    error_advise(err, "no profiler writes that many: check that this is the right file");
    return false;
  }
  if (!array_push(&space->planes, field)) return fail_no_memory(err);
  return sample_plane(window, field.payload, evidence, err);
}

// Looks again at the field at the start of `rest`, which did not parse. If it only lacks its end,
// this sets ERROR_TRUNCATED.
static bool check_not_cut(Window *window, Extent rest, Evidence *evidence, Error *err) {
  Text head;
  if (!read_head(window, rest, &head, err)) return false;
  Wire wire = wire_over(head);
  WireField field = {0};
  const bool whole_header = wire_header(&wire, &field);
  if (field.tag < SPACE_PLANE || field.tag > SPACE_HOSTNAME || (field.tag & 7) != WIRE_BYTES) {
    return true;
  }
  if (!whole_header && head.size > WIRE_MAX_HEADER / 2) return true;

  const uint64_t header_size = whole_header ? (uint64_t)((const char *)wire.pos - head.data) : 0;
  const Extent payload = {whole_header ? rest.start + header_size : rest.end, rest.end};
  if (field.tag == SPACE_PLANE && !sample_plane(window, payload, evidence, err)) return false;
  const uint64_t needed = whole_header ? payload.start + field.value : rest.end + 1;
  if (needed <= rest.end) return true;  // Its length is beyond all reason.
  return fail(err, ERROR_TRUNCATED,
              "%s: byte %" PRIu64 ": the file is cut short: %s of %" PRIu64
              " bytes starts here, so it needs at least %" PRIu64 " bytes, and %" PRIu64
              " are present",
              source_label(window->source), rest.start,
              field.tag == SPACE_PLANE ? "a plane" : "a message", field.value, needed, rest.end);
}

static bool read_fields(Window *window, Extent rest, Space *space, Evidence *evidence, Error *err) {
  while (rest.start < rest.end) {
    const Extent here = rest;
    FileField field;
    if (!window_field(window, &rest, &field, err)) {
      if (err->code == ERROR_CORRUPT && check_not_cut(window, here, evidence, err)) {
        error_locate(err, "%s", source_label(window->source));
      }
      return false;
    }
    if (!keep_field(window, space, field, evidence, err)) return false;
  }
  return true;
}

static bool blames_the_bytes(const Error *err) {
  return err->code == ERROR_TRUNCATED || err->code == ERROR_CORRUPT || err->code == ERROR_TOO_LARGE;
}

bool space_read(Window *window, Extent extent, Space *space, Error *err) {
  Evidence evidence = {0};
  const bool parsed = read_fields(window, extent, space, &evidence, err);
  if (!parsed && !blames_the_bytes(err)) return false;
  const bool plausible = is_xspace(space, &evidence);
  if (parsed && plausible) return true;
  if (!source_check_not_foreign(window->source, err) || plausible) return false;
  error_set(err, ERROR_NOT_XSPACE, "%s: not a profile: it appears to be %s",
            source_label(window->source),
            parsed ? "another kind of protobuf message" : "binary data of another kind");
  error_advise(err, ADVICE_ON_OTHER_FILES);
  return false;
}

void space_free(Space *space) {
  array_free(&space->planes);
  array_free(&space->notes);
}

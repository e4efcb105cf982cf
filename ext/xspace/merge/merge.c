#include "xspace/merge/merge.h"

#include "base/number.h"
#include "xspace/fields.h"
#include "xspace/merge/renumber.h"
#include "xspace/space.h"

// Of the planes of a file, and of the lines of a plane.
enum { MAX_PIECES = 1 << 20 };

// What one record holds of a plane or of a line.
typedef struct Part {
  Extent extent;
  uint32_t whole;  // Parts with one number make one plane or line.
  uint32_t owner;  // The record of a plane's part; the plane's part of a line's.
  int64_t timestamp_ns;
  int64_t duration_ps;
} Part;

typedef struct Parts {
  ARRAY(Part) list;
  IntMap first_of_key;
} Parts;

// A part joins the first with its key, unless they have one owner: real files repeat ids.
static bool parts_add(Parts *parts, Part part, uint64_t key, Error *err) {
  if (parts->list.count == MAX_PIECES) {
    error_set(err, ERROR_TOO_LARGE, "more than the limit of %d planes or lines", MAX_PIECES);
    error_advise(err, "no profiler writes that many: check that this is the right file");
    return false;
  }
  part.whole = (uint32_t)parts->list.count;
  const uint32_t first = int_map_get(&parts->first_of_key, key);
  if (first == NO_INDEX) {
    if (!int_map_put(&parts->first_of_key, key, part.whole)) return fail_no_memory(err);
  } else if (parts->list.items[first].owner != part.owner) {
    part.whole = first;
  }
  return array_push(&parts->list, part) || fail_no_memory(err);
}

static int compare_parts(const void *left, const void *right) {
  const Part *a = left;
  const Part *b = right;
  return a->whole != b->whole ? COMPARE(a->whole, b->whole)
                              : COMPARE(a->extent.start, b->extent.start);
}

typedef bool (*WholeWriter)(void *context, const Part *parts, size_t count, Error *err);

static bool parts_write(Parts *parts, WholeWriter write, void *context, Error *err) {
  array_sort(&parts->list, compare_parts);
  const Part *list = parts->list.items;
  for (size_t first = 0, end = 0; first < parts->list.count; first = end) {
    while (end < parts->list.count && list[end].whole == list[first].whole) end++;
    if (!write(context, &list[first], end - first, err)) return false;
  }
  return true;
}

static void parts_free(Parts *parts) {
  array_free(&parts->list);
  int_map_free(&parts->first_of_key);
}

typedef struct PlaneMerge {
  Writer *writer;
  Numbering numbering;
  PieceIds *ids;  // By the plane's part.
  Parts lines;
  IntMap part_of_stat;  // Which part gave the plane a stat first.
} PlaneMerge;

static bool write_line_part(PlaneMerge *merge, const Part *part, bool is_first,
                            int64_t timestamp_ns, Error *err) {
  Writer *writer = merge->writer;
  const int64_t shift_ps = (part->timestamp_ns - timestamp_ns) * 1000;
  for (Extent rest = part->extent; rest.start < rest.end;) {
    FileField field;
    if (!window_field(&writer->input, &rest, &field, err)) return false;
    if (field.tag == LINE_EVENT) {
      Text event;
      if (!window_read(&writer->input, field.payload, &event, err)) return false;
      renumber_event(&merge->numbering, &merge->ids[part->owner], event, shift_ps, &writer->fields);
      if (!writer_flush(writer, err)) return false;
    } else if (is_first && field.tag != LINE_TIMESTAMP_NS && field.tag != LINE_DURATION_PS) {
      if (!writer_copy(writer, field_extent(&field, rest), err)) return false;
    }
  }
  return true;
}

static bool write_line(void *context, const Part *parts, size_t count, Error *err) {
  PlaneMerge *merge = context;
  int64_t timestamp_ns = INT64_MAX;
  int64_t duration_ps = INT64_MIN;
  for (size_t i = 0; i < count; i++) {
    timestamp_ns = min_int(timestamp_ns, parts[i].timestamp_ns);
    duration_ps = max_int(duration_ps, parts[i].duration_ps);
  }
  uint64_t start = 0;
  if (!writer_begin(merge->writer, PLANE_LINE, &start, err)) return false;
  put_number(&merge->writer->fields, LINE_TIMESTAMP_NS, (uint64_t)timestamp_ns);
  put_number(&merge->writer->fields, LINE_DURATION_PS, (uint64_t)duration_ps);
  for (size_t i = 0; i < count; i++) {
    if (!write_line_part(merge, &parts[i], i == 0, timestamp_ns, err)) return false;
  }
  return writer_end(merge->writer, start, err);
}

static bool add_line(PlaneMerge *merge, Extent extent, uint32_t owner, Error *err) {
  Part part = {extent, .owner = owner};
  uint64_t id = 0;
  while (extent.start < extent.end) {
    FileField field;
    if (!window_field(&merge->writer->input, &extent, &field, err)) return false;
    if (field.tag == LINE_ID) id = field.value;
    if (field.tag == LINE_TIMESTAMP_NS) part.timestamp_ns = (int64_t)field.value;
    if (field.tag == LINE_DURATION_PS) part.duration_ps = (int64_t)field.value;
  }
  return parts_add(&merge->lines, part, id, err);
}

static bool add_plane_stat(PlaneMerge *merge, Extent extent, uint32_t owner, Error *err) {
  Writer *writer = merge->writer;
  Text stat;
  if (!writer_flush(writer, err) || !window_read(&writer->input, extent, &stat, err)) return false;
  const uint64_t name =
      renumber_stat(&merge->numbering, &merge->ids[owner], PLANE_STAT, stat, &writer->fields);
  if (writer->fields.failed) return fail_no_memory(err);
  const uint32_t first = int_map_get(&merge->part_of_stat, name);
  if (first == NO_INDEX)
    return int_map_put(&merge->part_of_stat, name, owner) || fail_no_memory(err);
  if (first != owner) buffer_clear(&writer->fields);
  return true;
}

static bool add_plane_part(PlaneMerge *merge, Extent rest, uint32_t index, Error *err) {
  Writer *writer = merge->writer;
  bool ok = numbering_add_piece(&merge->numbering, rest, &merge->ids[index], writer, err);
  while (ok && rest.start < rest.end) {
    FileField field;
    if (!window_field(&writer->input, &rest, &field, err)) return false;
    if (field.tag == PLANE_LINE) ok = add_line(merge, field.payload, index, err);
    if (field.tag == PLANE_STAT) ok = add_plane_stat(merge, field.payload, index, err);
  }
  return ok;
}

// The id and the name go first, so that a reader soon finds them.
static bool write_plane_heading(Writer *writer, Extent rest, Error *err) {
  while (rest.start < rest.end) {
    FileField field;
    if (!window_field(&writer->input, &rest, &field, err)) return false;
    if (field.tag != PLANE_ID && field.tag != PLANE_NAME) continue;
    if (!writer_copy(writer, field_extent(&field, rest), err)) return false;
  }
  return true;
}

static bool fold_plane(Writer *writer, const Part *parts, size_t count, Error *err) {
  PlaneMerge merge = {writer, .ids = calloc(count, sizeof(PieceIds))};
  if (!merge.ids) return fail_no_memory(err);
  bool ok = write_plane_heading(writer, parts[0].extent, err);
  for (uint32_t i = 0; ok && i < count; i++) ok = add_plane_part(&merge, parts[i].extent, i, err);
  ok = ok && parts_write(&merge.lines, write_line, &merge, err);

  for (size_t i = 0; i < count; i++) piece_ids_free(&merge.ids[i]);
  free(merge.ids);
  numbering_free(&merge.numbering);
  parts_free(&merge.lines);
  int_map_free(&merge.part_of_stat);
  return ok;
}

static bool write_plane(void *writer, const Part *parts, size_t count, Error *err) {
  uint64_t start = 0;
  return writer_begin(writer, SPACE_PLANE, &start, err) &&
         (count == 1 ? writer_copy(writer, parts[0].extent, err)
                     : fold_plane(writer, parts, count, err)) &&
         writer_end(writer, start, err);
}

typedef struct Merge {
  Writer writer;
  Parts planes;
  Interner plane_names;
  Interner notes;  // Each with its tag.
} Merge;

static bool add_plane(Merge *merge, Extent extent, uint32_t record, Error *err) {
  Window *input = &merge->writer.input;
  Extent name = {0};
  for (Extent rest = extent; rest.start < rest.end;) {
    FileField field;
    if (!window_field(input, &rest, &field, err)) return false;
    if (field.tag == PLANE_NAME) name = field.payload;
  }
  Text text;
  if (!window_read(input, name, &text, err)) return false;
  const uint32_t key = interner_add(&merge->plane_names, text);
  if (key == NO_INDEX) return fail_no_memory(err);
  return parts_add(&merge->planes, (Part){extent, .owner = record}, key, err);
}

static bool add_note(Merge *merge, const FileField *field, Error *err) {
  const size_t known = merge->notes.keys.count;
  if (known == MAX_NOTES) return true;
  const Extent extent = {field->offset, field->payload.end};
  Text bytes;
  if (!window_read(&merge->writer.input, extent, &bytes, err)) return false;
  const uint32_t index = interner_add(&merge->notes, bytes);
  if (index == NO_INDEX) return fail_no_memory(err);
  return index < known || writer_copy(&merge->writer, extent, err);
}

static void locate(const Merge *merge, Error *err) {
  if (err->code != ERROR_CORRUPT && err->code != ERROR_TOO_LARGE) return;
  error_locate(err, "%s", source_label(merge->writer.source));
}

static bool add_record(Merge *merge, Extent extent, uint32_t record, Error *err) {
  Space space = {0};
  bool ok = space_read(&merge->writer.input, extent, &space, err);
  if (ok) {
    for (size_t i = 0; ok && i < space.notes.count; i++)
      ok = add_note(merge, &space.notes.items[i], err);
    for (size_t i = 0; ok && i < space.planes.count; i++) {
      ok = add_plane(merge, space.planes.items[i].payload, record, err);
    }
    if (!ok) locate(merge, err);
  }
  space_free(&space);
  return ok;
}

static bool merge_into(Merge *merge, const RecordEnds *ends, Error *err) {
  for (uint32_t i = 0; i < ends->count; i++) {
    if (!add_record(merge, (Extent){i ? ends->items[i - 1] : 0, ends->items[i]}, i, err))
      return false;
  }
  if (!parts_write(&merge->planes, write_plane, &merge->writer, err)) {
    locate(merge, err);
    return false;
  }
  return source_seal(merge->writer.source, err);
}

Source *merge_records(Source *records, const RecordEnds *ends, Error *err) {
  Source *merged = source_temporary(source_label(records), err);
  if (!merged) return NULL;
  Merge merge = {.writer = {.input = {.source = records}, .source = merged}};
  const bool ok = merge_into(&merge, ends, err);
  window_free(&merge.writer.input);
  buffer_free(&merge.writer.fields);
  parts_free(&merge.planes);
  interner_free(&merge.plane_names);
  interner_free(&merge.notes);
  if (ok) return merged;
  source_close(merged);
  if (err->code == ERROR_TRUNCATED)
    err->code = ERROR_CORRUPT;  // The record is whole: it was written so.
  if (err->code == ERROR_CORRUPT) {
    error_advise(err, "a record was damaged before it was saved; capture the profile again");
  }
  return NULL;
}

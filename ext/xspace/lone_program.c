#include "xspace/lone_program.h"

#include "base/number.h"
#include "source/folders.h"
#include "source/identify.h"
#include "source/names.h"
#include "xspace/fields.h"
#include "xspace/space.h"
#include "xspace/writer.h"

enum { PROTO_STAT_ID = 1 };

static void put_plane_heading(Buffer *plane) {
  Buffer metadata = {0};
  Buffer entry = {0};
  put_bytes(plane, PLANE_NAME, TEXT_OF("/host:metadata"));
  put_bytes(&metadata, METADATA_NAME, TEXT_OF("Hlo Proto"));
  put_number(&entry, ENTRY_KEY, PROTO_STAT_ID);
  put_message(&entry, ENTRY_VALUE, &metadata);
  put_message(plane, PLANE_STAT_METADATA, &entry);
  buffer_free(&metadata);
  buffer_free(&entry);
}

// The proto is the last field of each message around it, so they all end together.
static bool write_space(Writer *writer, Text name, Error *err) {
  static const uint32_t levels[] = {SPACE_PLANE, PLANE_EVENT_METADATA, ENTRY_VALUE, METADATA_STAT,
                                    STAT_BYTES_VALUE};
  uint64_t starts[COUNT_OF(levels)];
  for (size_t i = 0; i < COUNT_OF(levels); i++) {
    if (!writer_begin(writer, levels[i], &starts[i], err)) return false;
    if (levels[i] == SPACE_PLANE) put_plane_heading(&writer->fields);
    if (levels[i] == ENTRY_VALUE) put_bytes(&writer->fields, METADATA_NAME, name);
    if (levels[i] == METADATA_STAT) put_number(&writer->fields, STAT_METADATA_ID, PROTO_STAT_ID);
  }
  if (!writer_copy(writer, (Extent){0, source_size(writer->input.source)}, err)) return false;
  for (size_t i = 0; i < COUNT_OF(levels); i++) {
    if (!writer_end(writer, starts[i], err)) return false;
  }
  return source_seal(writer->source, err);
}

bool wrap_if_lone_program(const char *path, Unpacked *unpacked, Error *err) {
  const FileName name = file_name_of(path_name(path));
  if (!name.is_program || unpacked->records.count != 1) return true;
  if (!source_check_not_foreign(unpacked->source, err)) return false;
  Writer writer = {.input = {.source = unpacked->source},
                   .source = source_temporary(source_label(unpacked->source), err)};
  const bool ok = writer.source && write_space(&writer, name.host, err);
  window_free(&writer.input);
  buffer_free(&writer.fields);
  source_close(unpacked->source);
  unpacked->source = writer.source;
  if (ok) unpacked->records.items[0] = source_size(writer.source);
  return ok;
}

#include "xspace/merge/renumber.h"

#include "xspace/fields.h"

// Unpacked and packed.
enum { METADATA_CHILD_ID = WIRE_TAG(6, WIRE_VARINT), METADATA_CHILD_IDS = WIRE_TAG(6, WIRE_BYTES) };

static uint64_t new_id(const Dictionary *dictionary, const IntMap *ids, uint64_t id) {
  const uint32_t entry = int_map_get(ids, id);
  return entry == NO_INDEX ? id : dictionary->entries.items[entry].id;
}

// As wire_next, and gives all the bytes of the field too.
static bool next_field(Wire *wire, WireField *field, Text *whole) {
  const uint8_t *start = wire->pos;
  const bool found = wire_next(wire, field);
  *whole = (Text){(const char *)start, (size_t)((found ? wire->pos : wire->end) - start)};
  return found;
}

static WireField last_field(Text message, uint32_t tag) {
  WireField last = {0};
  Wire wire = wire_over(message);
  for (WireField field; wire_next(&wire, &field);) {
    if (field.tag == tag) last = field;
  }
  return last;
}

uint64_t renumber_stat(Numbering *numbering, const PieceIds *ids, uint32_t tag, Text stat,
                       Buffer *out) {
  const Dictionary *names = &numbering->stats;
  const uint64_t name = new_id(names, &ids->stats, last_field(stat, STAT_METADATA_ID).value);
  put_number(&numbering->stat, STAT_METADATA_ID, name);
  Wire wire = wire_over(stat);
  Text whole;
  for (WireField field; next_field(&wire, &field, &whole);) {
    if (field.tag == STAT_REF_VALUE) {
      put_number(&numbering->stat, field.tag, new_id(names, &ids->stats, field.value));
    } else if (field.tag != STAT_METADATA_ID) {
      buffer_add(&numbering->stat, whole);
    }
  }
  buffer_add(&numbering->stat, whole);
  put_message(out, tag, &numbering->stat);
  return name;
}

void renumber_event(Numbering *numbering, const PieceIds *ids, Text event, int64_t shift_ps,
                    Buffer *out) {
  Buffer *message = &numbering->message;
  const uint64_t type = last_field(event, EVENT_METADATA_ID).value;
  put_number(message, EVENT_METADATA_ID, new_id(&numbering->types, &ids->types, type));
  // For an event with no offset. An offset or a count of its own comes later, and wins.
  if (shift_ps) put_number(message, EVENT_OFFSET_PS, (uint64_t)shift_ps);
  Wire wire = wire_over(event);
  Text whole;
  for (WireField field; next_field(&wire, &field, &whole);) {
    if (field.tag == EVENT_STAT) {
      renumber_stat(numbering, ids, field.tag, field.bytes, message);
    } else if (field.tag == EVENT_OFFSET_PS) {
      put_number(message, field.tag, field.value + (uint64_t)shift_ps);
    } else if (field.tag != EVENT_METADATA_ID) {
      buffer_add(message, whole);
    }
  }
  buffer_add(message, whole);
  put_message(out, LINE_EVENT, message);
}

// An entry keeps the id that it came with, unless that is taken.
static uint32_t dictionary_add(Dictionary *dictionary, uint64_t id, uint32_t key) {
  while (int_map_get(&dictionary->entry_of_id, id) != NO_INDEX) id = ++dictionary->spare_id;
  const uint32_t entry = (uint32_t)dictionary->entries.count;
  const bool ok = key != NO_INDEX &&
                  array_push(&dictionary->entries, (struct DictionaryEntry){id, key}) &&
                  int_map_put(&dictionary->entry_of_id, id, entry);
  return ok ? entry : NO_INDEX;
}

static bool dictionary_offer(Dictionary *dictionary, uint32_t key, uint32_t entry) {
  return key != NO_INDEX && (int_map_get(&dictionary->entry_of_key, key) != NO_INDEX ||
                             int_map_put(&dictionary->entry_of_key, key, entry));
}

// Among the first `known` entries, one with that key: if there are several, that with the same id.
static uint32_t dictionary_find(const Dictionary *dictionary, uint64_t id, uint32_t key,
                                size_t known) {
  uint32_t entry = int_map_get(&dictionary->entry_of_id, id);
  if (entry >= known || dictionary->entries.items[entry].key != key) {
    entry = int_map_get(&dictionary->entry_of_key, key);
  }
  return entry < known ? entry : NO_INDEX;
}

// The work on one of the two maps of one piece.
typedef struct Pass {
  Numbering *numbering;
  PieceIds *ids;
  Writer *writer;
  uint32_t tag;
  Dictionary *dictionary;
  IntMap *own_ids;
  ARRAY(struct MapEntry {
    uint64_t id;
    Extent extent;
  })
  entries;
} Pass;

// Of entries with one key, the last counts.
static bool list_entries(Pass *pass, Extent piece, Error *err) {
  Window *input = &pass->writer->input;
  while (piece.start < piece.end) {
    FileField field;
    if (!window_field(input, &piece, &field, err)) return false;
    if (field.tag != pass->tag) continue;
    Text bytes;
    if (!window_read(input, field.payload, &bytes, err)) return false;
    const struct MapEntry entry = {last_field(bytes, ENTRY_KEY).value, field.payload};
    const uint32_t earlier = int_map_get(pass->own_ids, entry.id);
    if (earlier < pass->entries.count) {
      pass->entries.items[earlier] = entry;
    } else if (!int_map_put(pass->own_ids, entry.id, (uint32_t)pass->entries.count) ||
               !array_push(&pass->entries, entry)) {
      return fail_no_memory(err);
    }
  }
  return true;
}

static Text stat_name_in(const Pass *pass, Text stat) {
  const Dictionary *names = &pass->numbering->stats;
  const uint32_t entry = int_map_get(&pass->ids->stats, last_field(stat, STAT_METADATA_ID).value);
  return entry == NO_INDEX ? NO_TEXT : names->keys.keys.items[names->entries.items[entry].key];
}

// XProf goes by the name alone, and so confuses TPU ops that only read alike.
static void add_identity_to_key(const Pass *pass, Text type, Buffer *key) {
  struct {
    uint64_t program;
    uint64_t symbol;
  } identity = {0};
  Wire wire = wire_over(type);
  for (WireField field; wire_next(&wire, &field);) {
    if (field.tag != METADATA_STAT) continue;
    const Text name = stat_name_in(pass, field.bytes);
    const uint64_t value = last_field(field.bytes, STAT_UINT64_VALUE).value |
                           last_field(field.bytes, STAT_INT64_VALUE).value;
    if (text_is(name, "program_id")) identity.program = value;
    if (text_is(name, "symbol_id")) identity.symbol = value;
  }
  const Text display_name = last_field(type, METADATA_DISPLAY_NAME).bytes;
  if (!identity.program && !identity.symbol && !display_name.size) return;
  buffer_add(key, KEY_OF(identity));
  buffer_add(key, display_name);
}

static uint32_t match_entry(Pass *pass, uint64_t id, Text metadata, size_t known) {
  Dictionary *dictionary = pass->dictionary;
  const Text name = last_field(metadata, METADATA_NAME).bytes;
  Buffer *text = &pass->numbering->key;
  buffer_clear(text);
  buffer_add(text, name);
  if (pass->tag == PLANE_EVENT_METADATA) add_identity_to_key(pass, metadata, text);
  const uint32_t key = text->failed ? NO_INDEX : interner_add(&dictionary->keys, buffer_text(text));
  if (key == NO_INDEX) return NO_INDEX;

  uint32_t entry = dictionary_find(dictionary, id, key, known);
  if (entry != NO_INDEX) return entry;
  entry = dictionary_add(dictionary, id, key);
  // A later piece may give only the name.
  const bool ok = entry != NO_INDEX && dictionary_offer(dictionary, key, entry) &&
                  dictionary_offer(dictionary, interner_add(&dictionary->keys, name), entry);
  return ok ? entry : NO_INDEX;
}

static void put_child_ids(const Pass *pass, WireField field, Buffer *out) {
  const Dictionary *types = pass->dictionary;
  if (field.tag == METADATA_CHILD_ID) {
    put_number(out, METADATA_CHILD_ID, new_id(types, pass->own_ids, field.value));
  }
  Wire packed = wire_over(field.bytes);
  for (uint64_t id; wire_varint(&packed, &id);) {
    put_number(out, METADATA_CHILD_ID, new_id(types, pass->own_ids, id));
  }
}

static bool write_entry(const Pass *pass, uint64_t id, Text metadata, Error *err) {
  Numbering *numbering = pass->numbering;
  const bool is_type = pass->tag == PLANE_EVENT_METADATA;
  put_number(&numbering->message, METADATA_ID, id);
  Wire wire = wire_over(metadata);
  Text whole;
  for (WireField field; next_field(&wire, &field, &whole);) {
    if (is_type && field.tag == METADATA_STAT) {
      renumber_stat(numbering, pass->ids, field.tag, field.bytes, &numbering->message);
    } else if (is_type && (field.tag == METADATA_CHILD_ID || field.tag == METADATA_CHILD_IDS)) {
      put_child_ids(pass, field, &numbering->message);
    } else if (field.tag != METADATA_ID) {
      buffer_add(&numbering->message, whole);
    }
  }
  buffer_add(&numbering->message, whole);
  put_number(&numbering->entry, ENTRY_KEY, id);
  put_message(&numbering->entry, ENTRY_VALUE, &numbering->message);
  put_message(&pass->writer->fields, pass->tag, &numbering->entry);
  return writer_flush(pass->writer, err);
}

static bool read_metadata(const Pass *pass, size_t index, Text *metadata, Error *err) {
  const Extent extent = pass->entries.items[index].extent;
  Text bytes;
  if (!window_read(&pass->writer->input, extent, &bytes, err)) return false;
  *metadata = NO_TEXT;
  Wire wire = wire_over(bytes);
  for (WireField field; wire_next(&wire, &field);) {
    if (field.tag == ENTRY_VALUE) *metadata = field.bytes;
  }
  if (!wire_at_end(&wire)) wire_explain(wire, extent.end - (uint64_t)(wire.end - wire.pos), err);
  return wire_at_end(&wire);
}

static bool merge_entries(Pass *pass, Error *err) {
  const size_t known = pass->dictionary->entries.count;
  Text metadata;
  for (size_t i = 0; i < pass->entries.count; i++) {
    if (!read_metadata(pass, i, &metadata, err)) return false;
    const uint64_t id = pass->entries.items[i].id;
    const uint32_t entry = match_entry(pass, id, metadata, known);
    if (entry == NO_INDEX || !int_map_put(pass->own_ids, id, entry)) return fail_no_memory(err);
  }
  // Only now, because a type can refer to any other.
  for (size_t i = 0; i < pass->entries.count; i++) {
    const uint32_t entry = int_map_get(pass->own_ids, pass->entries.items[i].id);
    if (entry < known) continue;
    if (!read_metadata(pass, i, &metadata, err) ||
        !write_entry(pass, pass->dictionary->entries.items[entry].id, metadata, err)) {
      return false;
    }
  }
  return true;
}

static bool run_pass(Pass pass, Extent piece, Error *err) {
  const bool ok = list_entries(&pass, piece, err) && merge_entries(&pass, err);
  array_free(&pass.entries);
  return ok;
}

bool numbering_add_piece(Numbering *numbering, Extent piece, PieceIds *ids, Writer *writer,
                         Error *err) {
  const Pass stats = {numbering, ids, writer, PLANE_STAT_METADATA, &numbering->stats, &ids->stats};
  const Pass types = {numbering, ids, writer, PLANE_EVENT_METADATA, &numbering->types, &ids->types};
  return run_pass(stats, piece, err) && run_pass(types, piece, err);
}

static void dictionary_free(Dictionary *dictionary) {
  array_free(&dictionary->entries);
  int_map_free(&dictionary->entry_of_id);
  interner_free(&dictionary->keys);
  int_map_free(&dictionary->entry_of_key);
}

void numbering_free(Numbering *numbering) {
  dictionary_free(&numbering->types);
  dictionary_free(&numbering->stats);
  buffer_free(&numbering->stat);
  buffer_free(&numbering->message);
  buffer_free(&numbering->entry);
  buffer_free(&numbering->key);
}

void piece_ids_free(PieceIds *ids) {
  int_map_free(&ids->types);
  int_map_free(&ids->stats);
}

// gzip and riegeli. No fuzzer would guess riegeli's hashes, so the input is a message that may
// give a whole file, the records of a chunk, or the data of one, and the hashes are added here.
#include "driver.h"
#include "source/highway_hash.h"

enum {
  RECORD = WIRE_TAG(1, WIRE_BYTES),
  WHOLE_FILE = WIRE_TAG(2, WIRE_BYTES),
  CHUNK_DATA = WIRE_TAG(3, WIRE_BYTES),
  RECORD_COUNT = WIRE_TAG(4, WIRE_VARINT),
  DECODED_SIZE = WIRE_TAG(5, WIRE_VARINT),
};

static void put_word(Buffer *out, uint64_t word) {
  for (int i = 0; i < 64; i += 8) buffer_add_char(out, (char)(word >> i));
}

static uint64_t hash_of(Text bytes) {
  HighwayHash hash = highway_start();
  highway_add(&hash, bytes);
  return highway_finish(&hash);
}

static void put_header(Buffer *out, const uint64_t *words, size_t count) {
  Buffer header = {0};
  for (size_t i = 0; i < count; i++) put_word(&header, words[i]);
  put_word(out, hash_of(buffer_text(&header)));
  buffer_add(out, buffer_text(&header));
  buffer_free(&header);
}

static void put_riegeli(Buffer *out, Text data, uint64_t records, uint64_t decoded_size) {
  put_header(out, (const uint64_t[]){0, 64}, 2);
  put_header(out, (const uint64_t[]){0, hash_of(NO_TEXT), 's', 0}, 4);
  put_header(out, (const uint64_t[]){data.size, hash_of(data), records << 8 | 'r', decoded_size},
             4);
  buffer_add(out, data);
}

void fuzz_one(Text input) {
  Buffer sizes = {0};
  Buffer values = {0};
  Buffer data = {0};
  Buffer file = {0};
  uint64_t records = 0;
  uint64_t decoded_size = 0;
  Wire wire = wire_over(input);
  for (WireField field; wire_next(&wire, &field);) {
    if (field.tag == WHOLE_FILE) buffer_add(&file, field.bytes);
    if (field.tag == CHUNK_DATA) buffer_add(&data, field.bytes);
    if (field.tag == RECORD_COUNT) records = field.value;
    if (field.tag == DECODED_SIZE) decoded_size = field.value;
    if (field.tag != RECORD) continue;
    put_varint(&sizes, field.bytes.size);
    buffer_add(&values, field.bytes);
    records++;
    decoded_size += field.bytes.size;
  }
  if (data.size == 0) {
    buffer_add_char(&data, 0);  // Not compressed.
    put_varint(&data, sizes.size);
    buffer_add(&data, buffer_text(&sizes));
    buffer_add(&data, buffer_text(&values));
  }
  if (file.size == 0) put_riegeli(&file, buffer_text(&data), records, decoded_size);
  fuzz_profile(buffer_text(&file),
               "VALUES ('SELECT * FROM xprof_events'), ('SELECT * FROM xprof_runs'),"
               " ('SELECT * FROM xprof_stats WHERE origin = ''plane''')");
  buffer_free(&sizes);
  buffer_free(&values);
  buffer_free(&data);
  buffer_free(&file);
}

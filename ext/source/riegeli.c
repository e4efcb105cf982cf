// A file is a row of chunks, each a header and data. Every 64 KiB, whatever is there, a block
// header interrupts it; the Feed passes over those.
#include "source/riegeli.h"

#include <inttypes.h>

#include "source/highway_hash.h"

enum {
  BLOCK_BYTES = FEED_BLOCK_BYTES,
  BLOCK_HEADER_BYTES = 24,
  BLOCK_DATA_BYTES = BLOCK_BYTES - BLOCK_HEADER_BYTES,
  CHUNK_HEADER_BYTES = 40,
  HASH_BYTES = 8,
};

typedef struct RiegeliChunk {
  uint64_t start;
  uint64_t data_start;
  uint64_t data_end;
  uint64_t data_hash;
  uint8_t type;
  uint64_t record_count;
  uint64_t decoded_size;
} RiegeliChunk;

// The offset after `size` bytes from `offset` and the block headers among them.
static uint64_t advance(uint64_t offset, uint64_t size) {
  const uint64_t headers =
      (size + (offset + BLOCK_DATA_BYTES - 1) % BLOCK_BYTES) / BLOCK_DATA_BYTES;
  return offset + size + headers * BLOCK_HEADER_BYTES;
}

// A chunk takes at least one byte for each of its records.
static uint64_t chunk_end(const RiegeliChunk *chunk) {
  uint64_t least = chunk->start + chunk->record_count;
  const uint64_t within = least % BLOCK_BYTES;
  if (within > 0 && within <= BLOCK_HEADER_BYTES) least += BLOCK_HEADER_BYTES + 1 - within;
  return least > chunk->data_end ? least : chunk->data_end;
}

static bool fail_damaged(const Feed *feed, uint64_t offset, const char *cause, Error *err) {
  return fail_at(feed, offset, err, ERROR_CORRUPT, "a damaged riegeli chunk: %s", cause);
}

static bool fail_cut_short(const Feed *feed, const RiegeliChunk *chunk, uint64_t needed,
                           Error *err) {
  return fail_at(feed, chunk->start, err, ERROR_TRUNCATED,
                 "the file is cut short: a riegeli chunk needs %" PRIu64 " bytes, %" PRIu64
                 " are present",
                 needed, source_size(feed->source) - chunk->start);
}

static bool fail_unsupported(const Feed *feed, const RiegeliChunk *chunk, const char *what,
                             Error *err) {
  (void)fail_at(feed, chunk->start, err, ERROR_UNREADABLE, "a riegeli chunk with %s", what);
  error_advise(err,
               "the profiler writes no such chunks; save the records as simple chunks with "
               "Brotli, Zstandard or no compression");
  return false;
}

// Both kinds of header start with the hash of their other bytes.
static bool header_is_intact(const uint8_t *header, size_t size) {
  HighwayHash hash = highway_start();
  highway_add(&hash, (Text){(const char *)header + HASH_BYTES, size - HASH_BYTES});
  return highway_finish(&hash) == little_endian_64(header);
}

static bool read_chunk_header(Feed *feed, RiegeliChunk *chunk, Error *err) {
  const uint64_t file_size = source_size(feed->source);
  feed->position = chunk->start;
  feed->end = file_size;
  uint8_t header[CHUNK_HEADER_BYTES];
  size_t size = sizeof header;
  if (!feed_take(feed, header, &size, err)) return false;
  if (size < sizeof header) {
    return fail_cut_short(feed, chunk, advance(chunk->start, sizeof header) - chunk->start, err);
  }
  if (!header_is_intact(header, sizeof header)) {
    return fail_damaged(feed, chunk->start, "its header fails its hash", err);
  }

  const uint64_t data_size = little_endian_64(header + 8);
  if (data_size > file_size) return fail_cut_short(feed, chunk, data_size, err);
  chunk->data_start = feed->position;
  chunk->data_end = advance(chunk->data_start, data_size);
  chunk->data_hash = little_endian_64(header + 16);
  chunk->type = header[24];
  chunk->record_count = little_endian_64(header + 24) >> 8;
  chunk->decoded_size = little_endian_64(header + 32);
  return chunk_end(chunk) <= file_size ||
         fail_cut_short(feed, chunk, chunk_end(chunk) - chunk->start, err);
}

static bool check_block_headers(Feed *feed, const RiegeliChunk *chunk, Error *err) {
  const uint64_t first = (chunk->start + BLOCK_BYTES - 1) / BLOCK_BYTES * BLOCK_BYTES;
  for (uint64_t offset = first; offset < chunk->data_end; offset += BLOCK_BYTES) {
    uint8_t header[BLOCK_HEADER_BYTES];
    if (!source_read(feed->source, offset, header, sizeof header, err)) return false;
    if (!header_is_intact(header, sizeof header)) {
      return fail_damaged(feed, offset, "a block header fails its hash", err);
    }
  }
  return true;
}

static bool add_to_hash(void *hash, Text bytes, Error *err) {
  (void)err;
  highway_add(hash, bytes);
  return true;
}

static bool check_data(Feed *feed, const RiegeliChunk *chunk, Error *err) {
  HighwayHash hash = highway_start();
  feed->position = chunk->data_start;
  feed->end = chunk->data_end;
  if (!codec_decode(NULL, feed, (Sink){add_to_hash, &hash}, err)) return false;
  return highway_finish(&hash) == chunk->data_hash ||
         fail_damaged(feed, chunk->start, "its data fails its hash", err);
}

// A number that arrives a byte at a time.
typedef struct Varint {
  uint64_t value;
  unsigned shift;
} Varint;

// True at its last byte.
static bool varint_add(Varint *varint, uint8_t byte) {
  varint->value |= (uint64_t)(byte & 0x7f) << varint->shift;
  varint->shift += 7;
  return byte < 0x80 || varint->shift >= 64;
}

// The decoding of a chunk of simple records: a codec, a buffer of sizes and a buffer of values.
typedef struct Records {
  Feed *feed;
  const RiegeliChunk *chunk;
  Expansion *expansion;
  RecordEnds *ends;
  const Codec *codec;
  uint64_t output_start;
  Varint size;
  uint64_t count;
  uint64_t total_size;
} Records;

static bool fail_inconsistent(const Records *records, Error *err) {
  return fail_damaged(records->feed, records->chunk->start,
                      "its records do not add up to what its header says", err);
}

static bool read_byte(Records *records, uint8_t *byte, Error *err) {
  size_t size = 1;
  return feed_take(records->feed, byte, &size, err) &&
         (size == 1 || fail_inconsistent(records, err));
}

static bool read_varint(Records *records, uint64_t *value, Error *err) {
  Varint varint = {0};
  uint8_t byte = 0;
  do {
    if (!read_byte(records, &byte, err)) return false;
  } while (!varint_add(&varint, byte));
  *value = varint.value;
  return true;
}

static bool read_codec(Records *records, Error *err) {
  uint8_t letter = 0;
  if (!read_byte(records, &letter, err)) return false;
  if (letter == 'b') records->codec = &brotli_codec;
  if (letter == 'z') records->codec = &zstd_codec;
  return letter == 0 || records->codec ||
         fail_unsupported(records->feed, records->chunk,
                          letter == 's' ? "Snappy compression" : "an unknown compression", err);
}

static bool take_sizes(void *context, Text bytes, Error *err) {
  Records *records = context;
  for (size_t i = 0; i < bytes.size; i++) {
    if (!varint_add(&records->size, (uint8_t)bytes.data[i])) continue;
    const uint64_t size = records->size.value;
    records->size = (Varint){0};
    if (++records->count > records->chunk->record_count ||
        size > records->chunk->decoded_size - records->total_size) {
      return fail_inconsistent(records, err);
    }
    records->total_size += size;
    if (size && !array_push(records->ends, records->output_start + records->total_size)) {
      return fail_no_memory(err);
    }
  }
  return true;
}

static uint64_t values_written(const Records *records) {
  return source_size(records->expansion->output) - records->output_start;
}

static bool take_values(void *context, Text bytes, Error *err) {
  Records *records = context;
  if (bytes.size > records->total_size - values_written(records)) {
    return fail_inconsistent(records, err);
  }
  return expansion_write(records->expansion, bytes, err);
}

// Decodes the buffer that runs from the feed's position to `end`.
static bool decode_buffer(Records *records, uint64_t end, Sink sink, Error *err) {
  records->feed->end = end;
  uint64_t repeated_size = 0;
  if (records->codec && !read_varint(records, &repeated_size, err)) return false;
  if (!codec_decode(records->codec, records->feed, sink, err)) {
    // The chunk is whole, so a stream that ends early was written that way.
    return err->code == ERROR_TRUNCATED && fail_inconsistent(records, err);
  }
  records->feed->position = end;
  return true;
}

static bool decode_records(Records *records, Error *err) {
  const RiegeliChunk *chunk = records->chunk;
  records->feed->position = chunk->data_start;
  uint64_t sizes_bytes = 0;
  if (!read_codec(records, err) || !read_varint(records, &sizes_bytes, err)) return false;
  const uint64_t sizes_end = advance(records->feed->position, sizes_bytes);
  if (sizes_bytes > chunk->data_end || sizes_end > chunk->data_end) {
    return fail_inconsistent(records, err);
  }
  if (!decode_buffer(records, sizes_end, (Sink){take_sizes, records}, err) ||
      !decode_buffer(records, chunk->data_end, (Sink){take_values, records}, err)) {
    return false;
  }
  return (records->count == chunk->record_count &&
          values_written(records) == chunk->decoded_size) ||
         fail_inconsistent(records, err);
}

static bool expand_chunk(Feed *feed, const RiegeliChunk *chunk, Expansion *expansion,
                         RecordEnds *ends, Error *err) {
  // The signature, metadata and padding hold no records.
  if (chunk->record_count == 0) return true;
  if (chunk->type != 'r') {
    return fail_unsupported(feed, chunk,
                            chunk->type == 't' ? "transposed records" : "an unknown type", err);
  }
  Records records = {feed, chunk, expansion, ends, .output_start = source_size(expansion->output)};
  const size_t whole_records = ends->count;
  if (expansion_has_room(expansion, chunk->decoded_size, err) && decode_records(&records, err)) {
    return true;
  }
  ends->count = whole_records;
  return false;
}

bool riegeli_expand(Feed *feed, Expansion *expansion, RecordEnds *ends, Error *err) {
  feed->block_header_bytes = BLOCK_HEADER_BYTES;
  for (uint64_t offset = 0; offset < source_size(feed->source);) {
    RiegeliChunk chunk = {.start = offset};
    if (!read_chunk_header(feed, &chunk, err) || !check_block_headers(feed, &chunk, err) ||
        !check_data(feed, &chunk, err) || !expand_chunk(feed, &chunk, expansion, ends, err)) {
      return false;
    }
    offset = chunk_end(&chunk);
  }
  return true;
}

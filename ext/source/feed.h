// Reads a stretch of a source in order, a block at a time.
#pragma once

#include "source/source.h"

enum { FEED_BLOCK_BYTES = 1 << 16 };

typedef struct Feed {
  Source *source;
  uint64_t position;  // Both may be set at will, up to the source's size.
  uint64_t end;
  size_t block_header_bytes;  // Passed over at the start of each block.

  uint64_t block_start;
  size_t block_size;
  char block[FEED_BLOCK_BYTES];
} Feed;

// Over the whole source. The caller frees it.
Feed *feed_new(Source *source, Error *err);

// Some of the next bytes; none at the end. Add to `position` those that get used.
bool feed_peek(Feed *feed, Text *bytes, Error *err);

// Copies the next `*size` bytes, or those up to the end, and says how many.
bool feed_take(Feed *feed, void *out, size_t *size, Error *err);

// Sets an error that names the file and the offset.
#define fail_at(feed, offset, err, ...) \
  (error_set(err, __VA_ARGS__), feed_locate_error(feed, offset, err), false)
void feed_locate_error(const Feed *feed, uint64_t offset, Error *err);

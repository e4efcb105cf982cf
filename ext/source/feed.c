#include "source/feed.h"

#include <inttypes.h>
#include <stdlib.h>

Feed *feed_new(Source *source, Error *err) {
  Feed *feed = calloc(1, sizeof *feed);
  if (!feed) {
    (void)fail_no_memory(err);
    return NULL;
  }
  feed->source = source;
  feed->end = source_size(source);
  return feed;
}

static bool load_block(Feed *feed, uint64_t start, Error *err) {
  if (feed->block_size && feed->block_start == start) return true;
  const uint64_t left = source_size(feed->source) - start;
  const size_t size = left < FEED_BLOCK_BYTES ? left : FEED_BLOCK_BYTES;
  const bool ok = source_read(feed->source, start, feed->block, size, err);
  feed->block_start = start;
  feed->block_size = ok ? size : 0;
  return ok;
}

bool feed_peek(Feed *feed, Text *bytes, Error *err) {
  *bytes = NO_TEXT;
  if (feed->position < feed->end && feed->position % FEED_BLOCK_BYTES == 0) {
    feed->position += feed->block_header_bytes;
  }
  if (feed->position >= feed->end) return true;
  const size_t within = feed->position % FEED_BLOCK_BYTES;
  if (!load_block(feed, feed->position - within, err)) return false;
  const Text block = {feed->block, feed->block_size};
  *bytes = text_head(text_skip(block, within), feed->end - feed->position);
  return true;
}

bool feed_take(Feed *feed, void *out, size_t *size, Error *err) {
  size_t done = 0;
  while (done < *size) {
    Text bytes;
    if (!feed_peek(feed, &bytes, err)) return false;
    if (bytes.size == 0) break;
    bytes = text_head(bytes, *size - done);
    memcpy((char *)out + done, bytes.data, bytes.size);
    done += bytes.size;
    feed->position += bytes.size;
  }
  *size = done;
  return true;
}

void feed_locate_error(const Feed *feed, uint64_t offset, Error *err) {
  error_locate(err, "%s: byte %" PRIu64, source_label(feed->source), offset);
}

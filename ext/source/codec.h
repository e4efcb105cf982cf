// One way to drive zlib, Brotli and Zstandard.
#pragma once

#include "source/feed.h"

typedef struct Codec Codec;

extern const Codec gzip_codec;
extern const Codec brotli_codec;
extern const Codec zstd_codec;

typedef struct Sink {
  bool (*write)(void *context, Text bytes, Error *err);
  void *context;
} Sink;

// Decodes one stream into `sink`, and leaves the feed just behind it. If the feed ends first,
// that is ERROR_TRUNCATED. A NULL codec copies all that the feed has.
bool codec_decode(const Codec *codec, Feed *feed, Sink sink, Error *err);

#include "source/codec.h"

#include <stdlib.h>

#define ZLIB_CONST
#include <zlib.h>
#ifdef XPROF_WITH_BROTLI
#include <brotli/decode.h>
#endif
#ifdef XPROF_WITH_ZSTD
#include <zstd.h>
#include <zstd_errors.h>
#endif

#include "base/interrupt.h"

enum { OUTPUT_BYTES = 1 << 16 };

typedef enum Progress { GOES_ON, ENDED, BAD_BYTES, NO_MEMORY } Progress;

// A step takes bytes off `input`, and puts `produced` of at most OUTPUT_BYTES in `output`.
typedef struct Step {
  Text input;
  uint8_t *output;
  size_t produced;
} Step;

// One that the build lacks has only a name.
struct Codec {
  const char *name;
  void *(*start)(void);
  Progress (*step)(void *state, Step *step);
  void (*finish)(void *state);
};

static void *gzip_start(void) {
  enum { WITH_GZIP_HEADER = 16 };
  z_stream *stream = calloc(1, sizeof *stream);
  if (stream && inflateInit2(stream, MAX_WBITS + WITH_GZIP_HEADER) == Z_OK) return stream;
  free(stream);
  return NULL;
}

static Progress gzip_step(void *state, Step *step) {
  z_stream *stream = state;
  stream->next_in = (const Bytef *)step->input.data;
  stream->avail_in = (uInt)step->input.size;
  stream->next_out = step->output;
  stream->avail_out = OUTPUT_BYTES;
  const int status = inflate(stream, Z_NO_FLUSH);
  step->input = text_skip(step->input, step->input.size - stream->avail_in);
  step->produced = OUTPUT_BYTES - stream->avail_out;
  if (status == Z_OK || status == Z_BUF_ERROR) return GOES_ON;
  if (status == Z_STREAM_END) return ENDED;
  return status == Z_MEM_ERROR ? NO_MEMORY : BAD_BYTES;
}

static void gzip_finish(void *state) {
  (void)inflateEnd(state);
  free(state);
}

const Codec gzip_codec = {"gzip", gzip_start, gzip_step, gzip_finish};

#ifdef XPROF_WITH_BROTLI
static void *brotli_start(void) { return BrotliDecoderCreateInstance(NULL, NULL, NULL); }

static Progress brotli_step(void *state, Step *step) {
  const uint8_t *input = (const uint8_t *)step->input.data;
  size_t input_left = step->input.size;
  uint8_t *output = step->output;
  size_t output_left = OUTPUT_BYTES;
  const BrotliDecoderResult result =
      BrotliDecoderDecompressStream(state, &input_left, &input, &output_left, &output, NULL);
  step->input = text_skip(step->input, step->input.size - input_left);
  step->produced = OUTPUT_BYTES - output_left;
  if (result == BROTLI_DECODER_RESULT_SUCCESS) return ENDED;
  if (result != BROTLI_DECODER_RESULT_ERROR) return GOES_ON;
  const BrotliDecoderErrorCode code = BrotliDecoderGetErrorCode(state);
  const bool allocating = code <= BROTLI_DECODER_ERROR_ALLOC_CONTEXT_MODES &&
                          code >= BROTLI_DECODER_ERROR_ALLOC_BLOCK_TYPE_TREES;
  return allocating ? NO_MEMORY : BAD_BYTES;
}

static void brotli_finish(void *state) { BrotliDecoderDestroyInstance(state); }

const Codec brotli_codec = {"Brotli", brotli_start, brotli_step, brotli_finish};
#else
const Codec brotli_codec = {"Brotli"};
#endif

#ifdef XPROF_WITH_ZSTD
static void *zstd_start(void) { return ZSTD_createDStream(); }

static Progress zstd_step(void *state, Step *step) {
  ZSTD_inBuffer input = {step->input.data, step->input.size, 0};
  ZSTD_outBuffer output = {step->output, OUTPUT_BYTES, 0};
  const size_t result = ZSTD_decompressStream(state, &output, &input);
  step->input = text_skip(step->input, input.pos);
  step->produced = output.pos;
  if (!ZSTD_isError(result)) return result == 0 ? ENDED : GOES_ON;
  return ZSTD_getErrorCode(result) == ZSTD_error_memory_allocation ? NO_MEMORY : BAD_BYTES;
}

static void zstd_finish(void *state) { (void)ZSTD_freeDStream(state); }

const Codec zstd_codec = {"Zstandard", zstd_start, zstd_step, zstd_finish};
#else
const Codec zstd_codec = {"Zstandard"};
#endif

static bool copy(Feed *feed, Sink sink, Error *err) {
  for (Text bytes; feed_peek(feed, &bytes, err);) {
    if (bytes.size == 0) return true;
    feed->position += bytes.size;
    if (!sink.write(sink.context, bytes, err)) break;
  }
  return false;
}

static bool run_steps(const Codec *codec, void *state, Step *step, Feed *feed, Sink sink,
                      Error *err) {
  while (interrupt_check(err) && feed_peek(feed, &step->input, err)) {
    const size_t offered = step->input.size;
    const Progress progress = codec->step(state, step);
    feed->position += offered - step->input.size;
    if (progress == NO_MEMORY) return fail_no_memory(err);
    if (progress == BAD_BYTES) {
      return fail_at(feed, feed->position, err, ERROR_CORRUPT,
                     "the %s stream is damaged at or before this byte", codec->name);
    }
    if (!sink.write(sink.context, (Text){(const char *)step->output, step->produced}, err)) break;
    if (progress == ENDED) return true;
    if (offered == 0 && step->produced == 0) {
      return fail_at(feed, feed->end, err, ERROR_TRUNCATED, "the %s stream is cut short",
                     codec->name);
    }
  }
  return false;
}

bool codec_decode(const Codec *codec, Feed *feed, Sink sink, Error *err) {
  if (!codec) return copy(feed, sink, err);
  if (!codec->start) {
    error_set(err, ERROR_UNREADABLE, "%s: it is compressed with %s, which this build lacks",
              source_label(feed->source), codec->name);
    error_advise(err, "install the development packages of libbrotli and libzstd, and build again");
    return false;
  }
  Step step = {.output = malloc(OUTPUT_BYTES)};
  void *state = codec->start();
  const bool ok =
      step.output && state ? run_steps(codec, state, &step, feed, sink, err) : fail_no_memory(err);
  if (state) codec->finish(state);
  free(step.output);
  return ok;
}

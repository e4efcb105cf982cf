#include "source/unpack.h"

#include "base/os_file.h"

#define GZIP_MAGIC "\x1f\x8b"
#define UNPACKED_SUFFIX " (unpacked)"

// A download can compress a compressed file again; a file that unpacks to itself must end.
enum { MAX_LAYERS = 4 };

static bool drain(File file, Expansion *expansion, Error *err) {
  char *block = malloc(FEED_BLOCK_BYTES);
  bool ok = block || fail_no_memory(err);
  for (size_t size = 1; ok && size;) {
    size = FEED_BLOCK_BYTES;
    ok = file_read_next(file, block, &size, err);
    if (!ok) error_locate(err, "%s", source_label(expansion->output));
    ok = ok && expansion_write(expansion, (Text){block, size}, err);
  }
  free(block);
  return ok;
}

static bool read_stream(const char *path, Unpacked *unpacked, Error *err) {
  const bool standard = strcmp(path, STANDARD_INPUT_PATH) == 0;
  const char *label = standard ? "standard input" : path;
  File file;
  if (!(standard ? file_open_standard_input(&file, err) : file_open(path, &file, err))) {
    error_locate(err, "%s", label);
    return false;
  }
  unpacked->source = source_temporary(label, err);
  Expansion expansion = {.output = unpacked->source};
  const bool ok =
      unpacked->source && drain(file, &expansion, err) && source_seal(unpacked->source, err);
  buffer_free(&expansion.head);
  file_close(file);
  return ok;
}

// Some writers pad with zeros after the last member.
static bool skip_zeros(Feed *feed, Error *err) {
  for (Text bytes; feed_peek(feed, &bytes, err);) {
    size_t zeros = 0;
    while (zeros < bytes.size && bytes.data[zeros] == 0) zeros++;
    feed->position += zeros;
    if (zeros == 0) return true;
  }
  return false;
}

static bool gzip_expand(Feed *feed, Expansion *expansion, Error *err) {
  while (feed->position < feed->end) {
    if (!codec_decode(&gzip_codec, feed, (Sink){expansion_write, expansion}, err) ||
        !skip_zeros(feed, err)) {
      return false;
    }
  }
  return true;
}

// Offsets in messages count unpacked bytes, so the label says so.
static Source *source_for_contents(const Source *container, Error *err) {
  Buffer label = {0};
  buffer_add_string(&label, source_label(container));
  if (!text_ends_with(buffer_text(&label), UNPACKED_SUFFIX)) {
    buffer_add_string(&label, UNPACKED_SUFFIX);
  }
  if (label.failed) (void)fail_no_memory(err);
  Source *source = label.failed ? NULL : source_temporary(label.data, err);
  buffer_free(&label);
  return source;
}

static bool note_damage(Unpacked *unpacked, const Error *err) {
  if (err->code != ERROR_TRUNCATED && err->code != ERROR_CORRUPT) return false;
  if (!unpacked->damage.code) unpacked->damage = *err;
  return true;
}

typedef enum Container { NO_CONTAINER, GZIP, RIEGELI } Container;

// Replaces the source with its contents.
static bool remove_layer(Unpacked *unpacked, Container container, uint64_t packed_size,
                         Error *err) {
  Feed *feed = feed_new(unpacked->source, err);
  if (!feed) return false;
  Expansion expansion = {source_for_contents(unpacked->source, err), feed, packed_size,
                         container == GZIP};
  bool ok = expansion.output;
  if (ok) {
    Error problem;
    ok = (container == GZIP ? gzip_expand(feed, &expansion, &problem)
                            : riegeli_expand(feed, &expansion, &unpacked->records, &problem)) ||
         note_damage(unpacked, &problem);
    if (!ok) *err = problem;
  }
  buffer_free(&expansion.head);
  free(feed);
  source_close(unpacked->source);
  unpacked->source = expansion.output;
  return ok && source_seal(unpacked->source, err);
}

static bool find_container(Source *source, Container *container, Error *err) {
  char bytes[sizeof RIEGELI_MAGIC - 1];
  const Text head = text_head((Text){bytes, sizeof bytes}, source_size(source));
  if (!source_read(source, 0, bytes, head.size, err)) return false;
  *container = NO_CONTAINER;
  if (text_starts_with(head, GZIP_MAGIC)) *container = GZIP;
  if (text_starts_with(head, RIEGELI_MAGIC)) *container = RIEGELI;
  return true;
}

static bool remove_layers(Unpacked *unpacked, Error *err) {
  const uint64_t packed_size = source_size(unpacked->source);
  for (int layers = 0;; layers++) {
    Container container = NO_CONTAINER;
    if (!find_container(unpacked->source, &container, err)) return false;
    if (container == NO_CONTAINER) {
      return array_push(&unpacked->records, source_size(unpacked->source)) || fail_no_memory(err);
    }
    if (layers == MAX_LAYERS) {
      error_set(err, ERROR_TOO_LARGE, "%s: it is compressed more than the limit of %d times over",
                source_label(unpacked->source), MAX_LAYERS);
      error_advise(err, "if you trust it, decompress it first");
      return false;
    }
    if (!remove_layer(unpacked, container, packed_size, err)) return false;
    if (container == RIEGELI) return true;
  }
}

static bool is_stream(const char *path) {
  FileInfo info;
  Error ignored;
  return strcmp(path, STANDARD_INPUT_PATH) == 0 ||
         (path_info(path, &info, &ignored) && info.kind == FILE_STREAM);
}

bool unpack_path(const char *path, Unpacked *unpacked, Error *err) {
  if (is_stream(path)) return read_stream(path, unpacked, err) && remove_layers(unpacked, err);
  unpacked->source = source_open(path, err);
  return unpacked->source && remove_layers(unpacked, err);
}

bool unpack_bytes(Text bytes, const char *label, Unpacked *unpacked, Error *err) {
  unpacked->source = source_from_bytes(bytes, label, err);
  return unpacked->source && remove_layers(unpacked, err);
}

void unpacked_free(Unpacked *unpacked) {
  source_close(unpacked->source);
  array_free(&unpacked->records);
}

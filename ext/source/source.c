#include "source/source.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/interrupt.h"
#include "source/file_pool.h"
#include "source/spool.h"

struct Source {
  uint64_t size;
  // One of these three.
  char *memory;
  PooledFile *file;
  Spool *spool;
  char label[];
};

static Source *source_new(const char *label, uint64_t size, Error *err) {
  const size_t label_size = strlen(label) + 1;
  Source *source = calloc(1, sizeof *source + label_size);
  if (!source) {
    (void)fail_no_memory(err);
    return NULL;
  }
  source->size = size;
  memcpy(source->label, label, label_size);
  return source;
}

static bool name_in_error(const char *label, Error *err) {
  error_locate(err, "%s", label);
  return false;
}

// Passes on a source that got its storage, and drops one that did not.
static Source *if_stored(Source *source) {
  if (source && (source->memory || source->file || source->spool)) return source;
  free(source);
  return NULL;
}

Source *source_open(const char *path, Error *err) {
  FileInfo info;
  if (!path_info(path, &info, err)) {
    name_in_error(path, err);
    return NULL;
  }
  Source *source = source_new(path, info.size, err);
  if (source) source->file = pooled_file_new(path, &info, err);
  return if_stored(source);
}

Source *source_from_bytes(Text bytes, const char *label, Error *err) {
  Source *source = source_new(label, bytes.size, err);
  if (source) source->memory = text_duplicate(bytes);
  if (source && !source->memory) (void)fail_no_memory(err);
  return if_stored(source);
}

Source *source_temporary(const char *label, Error *err) {
  Source *source = source_new(label, 0, err);
  if (source) source->spool = spool_new(err);
  if (source && !source->spool) name_in_error(label, err);
  return if_stored(source);
}

void source_close(Source *source) {
  if (!source) return;
  free(source->memory);
  pooled_file_free(source->file);
  spool_free(source->spool);
  free(source);
}

const char *source_label(const Source *source) { return source->label; }

uint64_t source_size(const Source *source) { return source->size; }

bool source_read(Source *source, uint64_t offset, void *out, size_t size, Error *err) {
  if (!interrupt_check(err)) return false;
  if (offset > source->size || size > source->size - offset) {
    return fail(err, ERROR_CORRUPT, "%s: byte %" PRIu64 ": a read past the end", source->label,
                offset);
  }
  if (size == 0) return true;
  if (source->memory) {
    memcpy(out, source->memory + offset, size);
    return true;
  }
  const bool ok = source->file ? pooled_file_read(source->file, offset, out, size, err)
                               : spool_read(source->spool, offset, out, size, err);
  return ok || name_in_error(source->label, err);
}

bool source_append(Source *source, Text bytes, Error *err) {
  source->size += bytes.size;
  return spool_append(source->spool, bytes, err) || name_in_error(source->label, err);
}

bool source_overwrite(Source *source, uint64_t offset, Text bytes, Error *err) {
  return spool_overwrite(source->spool, offset, bytes, err) || name_in_error(source->label, err);
}

bool source_seal(Source *source, Error *err) {
  return spool_seal(source->spool, err) || name_in_error(source->label, err);
}

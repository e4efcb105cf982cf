#include "source/source.h"

#include <stdlib.h>

#include "base/interrupt.h"
#include "source/file_pool.h"

struct Source {
  char *label;
  uint64_t size;
  char *memory;
  PooledFile *file;
};

static Source *source_new(const char *label, uint64_t size, Error *err) {
  Source *source = calloc(1, sizeof *source);
  if (source) *source = (Source){.label = text_duplicate(text_from(label)), .size = size};
  if (source && source->label) return source;
  free(source);
  (void)fail_no_memory(err);
  return NULL;
}

Source *source_open(const char *path, Error *err) {
  FileInfo info;
  if (!path_info(path, &info, err)) {
    error_locate(err, "%s", path);
    return NULL;
  }
  Source *source = source_new(path, info.size, err);
  if (source) source->file = pooled_file_new(path, &info, err);
  if (source && source->file) return source;
  source_close(source);
  return NULL;
}

Source *source_from_bytes(Text bytes, const char *label, Error *err) {
  Source *source = source_new(label, bytes.size, err);
  if (source) source->memory = text_duplicate(bytes);
  if (source && source->memory) return source;
  source_close(source);
  (void)fail_no_memory(err);
  return NULL;
}

void source_close(Source *source) {
  if (!source) return;
  pooled_file_free(source->file);
  free(source->memory);
  free(source->label);
  free(source);
}

const char *source_label(const Source *source) { return source->label; }

uint64_t source_size(const Source *source) { return source->size; }

bool source_read(Source *source, uint64_t offset, void *out, size_t size, Error *err) {
  if (!interrupt_check(err)) return false;
  if (offset > source->size || size > source->size - offset) {
    return fail(err, ERROR_CORRUPT, "%s: a read past the end", source->label);
  }
  if (size == 0) return true;
  if (source->memory) {
    memcpy(out, source->memory + offset, size);
    return true;
  }
  if (pooled_file_read(source->file, offset, out, size, err)) return true;
  error_locate(err, "%s", source->label);
  return false;
}

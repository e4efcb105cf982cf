#include "output.h"

#include <errno.h>
#include <stdlib.h>
#define ZLIB_CONST
#include <zlib.h>

#include "base/os_file.h"
#include "messages.h"
#include "os.h"

enum {
  CHUNK_SIZE = 1 << 16,
  GZIP_WINDOW_BITS = MAX_WBITS + 16,  // The 16 asks for gzip's header.
  GZIP_MEMORY_LEVEL = 8,
};

static bool fail_to_write(const Output *out, Error *err) {
  error_set(err, ERROR_UNREADABLE, "cannot write %s: %s",
            out->path ? out->path : "to standard output", strerror(errno));
  if (out->is_draft) error_advise(err, "The file was left as it was.");
  return false;
}

static bool start_gzip(Output *out, Error *err) {
  out->gzip = calloc(1, sizeof *out->gzip);
  return (out->gzip && deflateInit2(out->gzip, Z_BEST_SPEED, Z_DEFLATED, GZIP_WINDOW_BITS,
                                    GZIP_MEMORY_LEVEL, Z_DEFAULT_STRATEGY) == Z_OK) ||
         fail_no_memory(err);
}

static bool open_file(Output *out, Error *err) {
  FileInfo info;
  Error absent;
  const bool is_regular = !path_info(out->path, &info, &absent) || info.kind == FILE_REGULAR;
  out->file = is_regular ? os_draft_create(out->path) : os_open_stream(out->path);
  if (!out->file) return fail_to_write(out, err);
  out->is_draft = is_regular;
  return !text_ends_with(text_from(out->path), ".gz") || start_gzip(out, err);
}

bool output_open(Output *out, const char *path, Error *err) {
  const bool is_stdout = !path || strcmp(path, "-") == 0 || strcmp(path, "/dev/stdout") == 0;
  *out = (Output){.path = is_stdout ? NULL : path, .file = stdout};
  if (!is_stdout && !open_file(out, err)) return false;
  (void)setvbuf(out->file, NULL, _IONBF, 0);  // `text` is the buffer.
  out->terminal_width = os_terminal_width(out->file);
  return true;
}

static bool write_bytes(Output *out, Text bytes, Error *err) {
  return fwrite(bytes.data, 1, bytes.size, out->file) == bytes.size || fail_to_write(out, err);
}

static bool write_compressed(Output *out, Text bytes, int flush, Error *err) {
  out->gzip->next_in = (const Bytef *)bytes.data;
  out->gzip->avail_in = (uInt)bytes.size;
  do {
    char chunk[CHUNK_SIZE];
    out->gzip->next_out = (Bytef *)chunk;
    out->gzip->avail_out = sizeof chunk;
    deflate(out->gzip, flush);  // It cannot fail on a valid stream.
    if (!write_bytes(out, (Text){chunk, sizeof chunk - out->gzip->avail_out}, err)) return false;
  } while (!out->gzip->avail_out);
  return true;
}

bool output_flush(Output *out, Error *err) {
  if (out->text.failed) return fail_no_memory(err);
  if (out->terminal_width) progress_clear();
  for (Text rest = buffer_text(&out->text); rest.size; rest = text_skip(rest, INT32_MAX)) {
    const Text part = text_head(rest, INT32_MAX);
    if (!(out->gzip ? write_compressed(out, part, Z_NO_FLUSH, err) : write_bytes(out, part, err)))
      return false;
  }
  buffer_clear(&out->text);
  return true;
}

bool output_drain(Output *out, Error *err) {
  return (out->text.size < CHUNK_SIZE && !out->text.failed) || output_flush(out, err);
}

bool output_finish(Output *out, Error *err) {
  if (!output_flush(out, err)) return false;
  if (out->gzip && !write_compressed(out, NO_TEXT, Z_FINISH, err)) return false;
  if (!out->is_draft) return true;
  FILE *draft = out->file;
  out->file = NULL;
  return os_draft_publish(draft) || fail_to_write(out, err);
}

void output_close(Output *out) {
  if (out->file && out->is_draft)
    os_draft_discard(out->file);
  else if (out->file && out->path)
    (void)fclose(out->file);
  if (out->gzip) deflateEnd(out->gzip);
  free(out->gzip);
  buffer_free(&out->text);
  *out = (Output){0};
}

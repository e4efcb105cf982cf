#include "source/spool.h"

#include <stdlib.h>

#include "base/buffer.h"
#include "base/lazy.h"
#include "base/os_thread.h"

// More exist only while more than this many are being written at the same moment.
enum { MAX_SPOOL_FILES = 16 };

enum { PENDING_BYTES = 1 << 16 };

// It only ever grows, and only in the process that made it, so a forked child can go on reading.
typedef struct SpoolFile {
  File file;
  uint64_t size;
  size_t spools;
  uint32_t process;
  bool has_writer;
  struct SpoolFile *next;
} SpoolFile;

struct Spool {
  SpoolFile *home;
  uint64_t start;
  uint64_t written;
  Buffer pending;
  bool sealed;
};

static struct {
  Lock lock;
  SpoolFile *first;
} files;

static bool explain_failure(Error *err) {
  if (err->code == ERROR_NO_MEMORY) return false;
  err->code = ERROR_UNREADABLE;
  error_locate(err, "cannot use a temporary file");
  error_advise(err, "set TMPDIR (TMP on Windows) to a folder with room for the unpacked profile");
  return false;
}

// NULL while there are few files: one that a spool has to itself is given back with the spool.
static SpoolFile *claim_shared_file(void) {
  lock_acquire(&files.lock);
  size_t count = 0;
  SpoolFile *best = NULL;
  for (SpoolFile *file = files.first; file; file = file->next) {
    if (file->process != os_process_id()) continue;
    count++;
    if (!file->has_writer && (!best || file->size < best->size)) best = file;
  }
  if (count < MAX_SPOOL_FILES) best = NULL;
  if (best) {
    best->has_writer = true;
    best->spools++;
  }
  lock_release(&files.lock);
  return best;
}

static SpoolFile *claim_new_file(Error *err) {
  SpoolFile *file = malloc(sizeof *file);
  if (!file) {
    (void)fail_no_memory(err);
    return NULL;
  }
  *file = (SpoolFile){.spools = 1, .process = os_process_id(), .has_writer = true};
  if (!file_open_temporary(&file->file, err)) {
    explain_failure(err);
    free(file);
    return NULL;
  }
  lock_acquire(&files.lock);
  file->next = files.first;
  files.first = file;
  lock_release(&files.lock);
  return file;
}

Spool *spool_new(Error *err) {
  Spool *spool = calloc(1, sizeof *spool);
  if (!spool) {
    (void)fail_no_memory(err);
    return NULL;
  }
  spool->home = claim_shared_file();
  if (!spool->home) spool->home = claim_new_file(err);
  if (!spool->home) {
    free(spool);
    return NULL;
  }
  spool->start = spool->home->size;
  return spool;
}

void spool_free(Spool *spool) {
  if (!spool) return;
  SpoolFile *home = spool->home;
  lock_acquire(&files.lock);
  if (!spool->sealed) home->has_writer = false;
  const bool unused = --home->spools == 0;
  if (unused) {
    SpoolFile **link = &files.first;
    while (*link != home) link = &(*link)->next;
    *link = home->next;
  }
  lock_release(&files.lock);
  if (unused) {
    file_close(home->file);
    free(home);
  }
  buffer_free(&spool->pending);
  free(spool);
}

static bool write_at(Spool *spool, uint64_t offset, Text bytes, Error *err) {
  return file_write_at(spool->home->file, spool->start + offset, bytes, err) ||
         explain_failure(err);
}

static bool write_next(Spool *spool, Text bytes, Error *err) {
  if (!write_at(spool, spool->written, bytes, err)) return false;
  spool->written += bytes.size;
  return true;
}

static bool flush(Spool *spool, Error *err) {
  if (!write_next(spool, buffer_text(&spool->pending), err)) return false;
  buffer_clear(&spool->pending);
  return true;
}

bool spool_append(Spool *spool, Text bytes, Error *err) {
  if (spool->pending.size + bytes.size >= PENDING_BYTES && !flush(spool, err)) return false;
  if (bytes.size >= PENDING_BYTES) return write_next(spool, bytes, err);
  buffer_add(&spool->pending, bytes);
  return !spool->pending.failed || fail_no_memory(err);
}

bool spool_overwrite(Spool *spool, uint64_t offset, Text bytes, Error *err) {
  if (offset < spool->written) return flush(spool, err) && write_at(spool, offset, bytes, err);
  memcpy(spool->pending.data + (offset - spool->written), bytes.data, bytes.size);
  return true;
}

bool spool_seal(Spool *spool, Error *err) {
  if (!flush(spool, err)) return false;
  buffer_free(&spool->pending);
  spool->sealed = true;
  lock_acquire(&files.lock);
  spool->home->size += spool->written;
  spool->home->has_writer = false;
  lock_release(&files.lock);
  return true;
}

bool spool_read(const Spool *spool, uint64_t offset, void *out, size_t size, Error *err) {
  size_t got = size;
  const bool ok = file_read_at(spool->home->file, spool->start + offset, out, &got, err) &&
                  (got == size || fail(err, ERROR_UNREADABLE, "it is cut short"));
  return ok || explain_failure(err);
}

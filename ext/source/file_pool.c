#include "source/file_pool.h"

#include <stdlib.h>

#include "base/lazy.h"

// More are open only while more than this many are being read at the same moment.
enum { MAX_OPEN_FILES = 16 };

enum { CLOSED = -1 };

struct PooledFile {
  atomic_int readers;  // Or CLOSED. It changes from and to CLOSED only under the pool's lock.
  File file;
  FileInfo info;
  PooledFile *older;
  char path[];
};

static struct {
  Lock lock;
  PooledFile *newest;  // The open files, in the order of their opening.
} pool;

PooledFile *pooled_file_new(const char *path, const FileInfo *info, Error *err) {
  const size_t path_size = strlen(path) + 1;
  PooledFile *file = calloc(1, sizeof *file + path_size);
  if (!file) {
    (void)fail_no_memory(err);
    return NULL;
  }
  atomic_init(&file->readers, CLOSED);
  file->info = *info;
  memcpy(file->path, path, path_size);
  return file;
}

// Closes `unwanted`, which may be NULL, and the idle files beyond the pool's size.
static void close_spare_files(const PooledFile *unwanted) {
  size_t kept = 0;
  for (PooledFile **link = &pool.newest; *link;) {
    PooledFile *file = *link;
    int idle = 0;
    if ((file == unwanted || kept >= MAX_OPEN_FILES) &&
        atomic_compare_exchange_strong(&file->readers, &idle, CLOSED)) {
      *link = file->older;
      file_close(file->file);
    } else {
      link = &file->older;
      kept++;
    }
  }
}

void pooled_file_free(PooledFile *file) {
  if (!file) return;
  lock_acquire(&pool.lock);
  // After a fork, it may count readers that do not exist in this process.
  if (atomic_load(&file->readers) != CLOSED) atomic_store(&file->readers, 0);
  close_spare_files(file);
  lock_release(&pool.lock);
  free(file);
}

static bool join_readers(PooledFile *file) {
  int readers = atomic_load(&file->readers);
  while (readers != CLOSED) {
    if (atomic_compare_exchange_weak(&file->readers, &readers, readers + 1)) return true;
  }
  return false;
}

static bool fail_changed(Error *err, const char *how) {
  error_set(err, ERROR_CHANGED, "the file was %s after it was opened", how);
  error_advise(err, "open the run again");
  return false;
}

static bool open_as_reader(PooledFile *file, Error *err) {
  File opened;
  if (!file_open(file->path, &opened, err)) {
    return err->code == ERROR_NOT_FOUND && fail_changed(err, "removed");
  }
  lock_acquire(&pool.lock);
  if (join_readers(file)) {
    file_close(opened);  // Another thread was quicker.
  } else {
    file->file = opened;
    file->older = pool.newest;
    pool.newest = file;
    atomic_store(&file->readers, 1);
    close_spare_files(NULL);
  }
  lock_release(&pool.lock);
  return true;
}

bool pooled_file_read(PooledFile *file, uint64_t offset, void *out, size_t size, Error *err) {
  if (!join_readers(file) && !open_as_reader(file, err)) return false;
  // Looking after the read catches a write that happened during it.
  size_t got = size;
  FileInfo now;
  const bool ok =
      file_read_at(file->file, offset, out, &got, err) && file_info(file->file, &now, err);
  atomic_fetch_sub(&file->readers, 1);
  if (!ok) return false;
  if (got == size && file_is_unchanged(&file->info, &now)) return true;
  return fail_changed(err, got < size || now.size < file->info.size ? "cut short" : "changed");
}

#include "source/file_pool.h"

#include <stdlib.h>

#include "base/interrupt.h"
#include "base/lazy.h"
#include "base/os_thread.h"

// The pool takes no more than these many handles, and no more than a quarter of the process's.
enum { MAX_OPEN_FILES = 64, SHARE_OF_HANDLES = 4 };

// When all are being read, a thread waits; but not for ever, for after a fork none may finish.
enum { WAIT_US = 100, MAX_WAITS = 10000 };

enum { CLOSED = -1 };

struct PooledFile {
  atomic_int readers;  // Or CLOSED. It changes from and to CLOSED only under the pool's lock.
  File file;
  FileInfo info;
  PooledFile *newer;
  char path[];
};

static struct {
  Lock lock;
  PooledFile *oldest;  // The open files, in the order of their opening.
  size_t handles;      // Theirs, and those of the files that are being opened.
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

// The caller of these two holds the lock.
static PooledFile **link_to(const PooledFile *file) {
  PooledFile **link = &pool.oldest;
  while (*link != file) link = &(*link)->newer;
  return link;
}

static void close_unread(PooledFile *file) {
  *link_to(file) = file->newer;
  file_close(file->file);
  pool.handles--;
}

void pooled_file_free(PooledFile *file) {
  if (!file) return;
  lock_acquire(&pool.lock);
  if (atomic_load(&file->readers) != CLOSED) close_unread(file);
  lock_release(&pool.lock);
  free(file);
}

static bool try_to_reserve_handle(bool at_any_cost) {
  const uint64_t share = file_handle_limit() / SHARE_OF_HANDLES;
  const size_t most = share < MAX_OPEN_FILES ? share : MAX_OPEN_FILES;
  lock_acquire(&pool.lock);
  for (PooledFile *file = pool.oldest; file && pool.handles >= most; file = file->newer) {
    if (atomic_compare_exchange_strong(&file->readers, &(int){0}, CLOSED)) close_unread(file);
  }
  const bool reserved = pool.handles < most || at_any_cost;
  pool.handles += reserved;
  lock_release(&pool.lock);
  return reserved;
}

static bool reserve_handle(Error *err) {
  for (int waits = 0; !try_to_reserve_handle(waits == MAX_WAITS); waits++) {
    if (!interrupt_check(err)) return false;
    thread_sleep_us(WAIT_US);
  }
  return true;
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
  if (!reserve_handle(err)) return false;
  File opened;
  const bool ok = file_open(file->path, &opened, err);
  lock_acquire(&pool.lock);
  if (!ok) {
    pool.handles--;
  } else if (join_readers(file)) {  // Another thread was quicker.
    file_close(opened);
    pool.handles--;
  } else {
    file->file = opened;
    file->newer = NULL;
    *link_to(NULL) = file;
    atomic_store(&file->readers, 1);
  }
  lock_release(&pool.lock);
  return ok || (err->code == ERROR_NOT_FOUND && fail_changed(err, "removed"));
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

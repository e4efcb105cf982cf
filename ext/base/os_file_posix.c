#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/buffer.h"
#include "base/interrupt.h"
#include "base/os_file.h"

#ifdef __APPLE__
#define st_mtim st_mtimespec
#define st_ctim st_ctimespec
#endif

enum { STREAM_WAIT_MS = 20, MAX_TRANSFER_BYTES = 1 << 30 };

static bool fail_with_errno(Error *err) {
  const int number = errno;
  if (number == ENOMEM) return fail_no_memory(err);
  const bool absent = number == ENOENT || number == ENOTDIR;
  return fail(err, absent ? ERROR_NOT_FOUND : ERROR_UNREADABLE, "%s", strerror(number));
}

static int64_t nanoseconds(struct timespec time) {
  return (int64_t)time.tv_sec * 1000000000 + time.tv_nsec;
}

static FileInfo info_from(const struct stat *status) {
  FileInfo info = {
      .kind = FILE_STREAM,
      .id = {(uint64_t)status->st_dev, status->st_ino},
      .size = (uint64_t)status->st_size,
      .modified_ns = nanoseconds(status->st_mtim),
      .touched_ns = nanoseconds(status->st_ctim),
  };
  if (S_ISREG(status->st_mode)) info.kind = FILE_REGULAR;
  if (S_ISDIR(status->st_mode)) info.kind = FILE_FOLDER;
  return info;
}

bool path_info(const char *path, FileInfo *info, Error *err) {
  struct stat status;
  if (stat(path, &status) != 0) return fail_with_errno(err);
  *info = info_from(&status);
  return true;
}

// Replaces the path with the one that has no links.
static bool resolve(Buffer *path, Error *err) {
  if (path->failed) return fail_no_memory(err);
  char *resolved = realpath(path->data, NULL);
  if (!resolved) return fail_with_errno(err);
  buffer_clear(path);
  if (strcmp(resolved, "/") != 0) buffer_add_string(path, resolved);
  free(resolved);
  return true;
}

char *path_absolute(const char *path, Error *err) {
  Buffer out = {0};
  bool ok = true;
  if (path[0] != '/') {
    buffer_add_char(&out, '.');
    ok = resolve(&out, err);
  }
  for (Text rest = text_from(path), part; ok && text_split(&rest, '/', &part);) {
    if (part.size == 0 || text_is(part, ".")) continue;
    buffer_add_char(&out, '/');
    buffer_add(&out, part);
    if (text_is(part, "..")) ok = resolve(&out, err);
  }
  if (out.size == 0) buffer_add_char(&out, '/');
  if (ok && out.failed) ok = fail_no_memory(err);
  if (!ok) buffer_free(&out);
  return ok ? out.data : NULL;
}

size_t path_root_size(const char *absolute_path) { return absolute_path[0] == '/'; }

char *path_of_home(Error *err) {
  const char *home = getenv("HOME");
  if (!home || !home[0]) {
    error_set(err, ERROR_NOT_FOUND, "HOME is not set");
    return NULL;
  }
  char *copy = text_duplicate(text_from(home));
  if (!copy) (void)fail_no_memory(err);
  return copy;
}

static EntryKind entry_kind(DIR *folder, const struct dirent *entry) {
  if (entry->d_type == DT_DIR) return ENTRY_FOLDER;
  if (entry->d_type == DT_LNK) return ENTRY_LINK;
  struct stat status;
  if (entry->d_type != DT_UNKNOWN ||
      fstatat(dirfd(folder), entry->d_name, &status, AT_SYMLINK_NOFOLLOW) != 0) {
    return ENTRY_FILE;
  }
  if (S_ISDIR(status.st_mode)) return ENTRY_FOLDER;
  return S_ISLNK(status.st_mode) ? ENTRY_LINK : ENTRY_FILE;
}

bool folder_list(const char *path, EntryVisitor visit, void *context, Error *err) {
  DIR *folder = opendir(path);
  if (!folder) return fail_with_errno(err);
  bool ok = true;
  while (ok) {
    errno = 0;
    const struct dirent *entry = readdir(folder);
    if (!entry) {
      ok = errno == 0 || fail_with_errno(err);
      break;
    }
    const char *name = entry->d_name;
    if (strcmp(name, ".") == 0 || strcmp(name, "..") == 0) continue;
    ok = visit(context, name, entry_kind(folder, entry), err);
  }
  (void)closedir(folder);
  return ok;
}

static bool adopt(int descriptor, File *file, Error *err) {
  file->handle = descriptor;
  return descriptor >= 0 || fail_with_errno(err);
}

bool file_open(const char *path, File *file, Error *err) {
  // Without O_NONBLOCK, a named pipe with no writer would block beyond the reach of an interrupt.
  return adopt(open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY | O_NONBLOCK), file, err);
}

bool file_open_standard_input(File *file, Error *err) {
  return adopt(fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1), file, err);
}

bool file_open_temporary(File *file, Error *err) {
  const char *folder = getenv("TMPDIR");
  if (!folder || !folder[0]) folder = "/tmp";
  Buffer path = {0};
  buffer_printf(&path, "%s/xprof-XXXXXX", folder);
  const bool ok =
      path.failed ? fail_no_memory(err) : adopt(mkostemp(path.data, O_CLOEXEC), file, err);
  if (ok) (void)unlink(path.data);
  buffer_free(&path);
  return ok;
}

void file_close(File file) { (void)close((int)file.handle); }

uint64_t file_handle_limit(void) {
  struct rlimit limit;
  return getrlimit(RLIMIT_NOFILE, &limit) == 0 ? limit.rlim_cur : UINT64_MAX;
}

bool file_info(File file, FileInfo *info, Error *err) {
  struct stat status;
  if (fstat((int)file.handle, &status) != 0) return fail_with_errno(err);
  *info = info_from(&status);
  return true;
}

static size_t one_transfer(size_t size) {
  return size < MAX_TRANSFER_BYTES ? size : MAX_TRANSFER_BYTES;
}

bool file_read_at(File file, uint64_t offset, void *out, size_t *size, Error *err) {
  size_t done = 0;
  while (done < *size) {
    const ssize_t count = pread((int)file.handle, (char *)out + done, one_transfer(*size - done),
                                (off_t)(offset + done));
    if (count == 0) break;
    if (count < 0 && errno != EINTR) return fail_with_errno(err);
    if (count > 0) done += (size_t)count;
  }
  *size = done;
  return true;
}

bool file_read_next(File file, void *out, size_t *size, Error *err) {
  while (interrupt_check(err)) {
    struct pollfd stream = {.fd = (int)file.handle, .events = POLLIN};
    const int ready = poll(&stream, 1, STREAM_WAIT_MS);
    if (ready == 0) continue;
    const ssize_t count = ready > 0 ? read(stream.fd, out, one_transfer(*size)) : -1;
    if (count >= 0) {
      *size = (size_t)count;
      return true;
    }
    if (errno != EINTR && errno != EAGAIN) return fail_with_errno(err);
  }
  return false;
}

bool file_write_at(File file, uint64_t offset, Text bytes, Error *err) {
  while (bytes.size) {
    const ssize_t count =
        pwrite((int)file.handle, bytes.data, one_transfer(bytes.size), (off_t)offset);
    if (count < 0 && errno == EINTR) continue;
    if (count < 0) return fail_with_errno(err);
    offset += (uint64_t)count;
    bytes = text_skip(bytes, (size_t)count);
  }
  return true;
}

#include <stdlib.h>

#include "base/os_windows.h"

#include "base/buffer.h"
#include "base/interrupt.h"
#include "base/number.h"
#include "base/os_file.h"
#include "base/os_thread.h"

enum { SHORTEST_WAIT_US = 20, LONGEST_WAIT_US = 10000, MAX_TRANSFER_BYTES = 1 << 30 };

// As on other systems, a profile that is open can still be replaced or removed.
static const DWORD share_all = FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE;

static bool means_absent(DWORD code) {
  return code == ERROR_FILE_NOT_FOUND || code == ERROR_PATH_NOT_FOUND ||
         code == ERROR_INVALID_NAME || code == ERROR_INVALID_DRIVE || code == ERROR_DIRECTORY ||
         code == ERROR_BAD_PATHNAME || code == ERROR_BAD_NETPATH || code == ERROR_BAD_NET_NAME;
}

static bool fail_with(DWORD code, Error *err) {
  wchar_t words[256] = L"unknown error";
  size_t size = FormatMessageW(
      FORMAT_MESSAGE_FROM_SYSTEM | FORMAT_MESSAGE_IGNORE_INSERTS | FORMAT_MESSAGE_MAX_WIDTH_MASK,
      NULL, code, 0, words, COUNT_OF(words), NULL);
  while (size && wcschr(L". \r\n", words[size - 1])) words[--size] = L'\0';
  char *reason = utf8_from(words);
  if (!reason || code == ERROR_NOT_ENOUGH_MEMORY) {
    (void)fail_no_memory(err);
  } else {
    error_set(err, means_absent(code) ? ERROR_NOT_FOUND : ERROR_UNREADABLE, "%s", reason);
  }
  free(reason);
  return false;
}

static bool fail_with_last_error(Error *err) { return fail_with(GetLastError(), err); }

static HANDLE handle_of(File file) { return (HANDLE)file.handle; }

static bool adopt(HANDLE handle, File *file, Error *err) {
  file->handle = (intptr_t)handle;
  return handle != INVALID_HANDLE_VALUE || fail_with_last_error(err);
}

static bool open_existing(const char *path, DWORD access, File *file, Error *err) {
  wchar_t *wide = utf16_path_from(path);
  if (!wide) return fail_no_memory(err);
  const bool ok = adopt(
      CreateFileW(wide, access, share_all, NULL, OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS, NULL),
      file, err);
  free(wide);
  return ok;
}

// From tenths of microseconds since 1601.
static int64_t unix_ns(LARGE_INTEGER time) { return (time.QuadPart - 116444736000000000) * 100; }

bool file_info(File file, FileInfo *info, Error *err) {
  *info = (FileInfo){.kind = FILE_STREAM};
  if (GetFileType(handle_of(file)) != FILE_TYPE_DISK) return true;
  BY_HANDLE_FILE_INFORMATION facts;
  FILE_BASIC_INFO times;
  if (!GetFileInformationByHandle(handle_of(file), &facts) ||
      !GetFileInformationByHandleEx(handle_of(file), FileBasicInfo, &times, sizeof times)) {
    return fail_with_last_error(err);
  }
  *info = (FileInfo){
      .kind = facts.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY ? FILE_FOLDER : FILE_REGULAR,
      .id = {facts.dwVolumeSerialNumber,
             (uint64_t)facts.nFileIndexHigh << 32 | facts.nFileIndexLow},
      .size = (uint64_t)facts.nFileSizeHigh << 32 | facts.nFileSizeLow,
      .modified_ns = unix_ns(times.LastWriteTime),
      .touched_ns = unix_ns(times.ChangeTime),
  };
  return true;
}

bool path_info(const char *path, FileInfo *info, Error *err) {
  File file;
  if (!open_existing(path, FILE_READ_ATTRIBUTES, &file, err)) return false;
  const bool ok = file_info(file, info, err);
  file_close(file);
  return ok;
}

size_t path_root_size(const char *absolute_path) {
  const Text path = text_from(absolute_path);
  size_t slashes = text_starts_with(path, "//") ? 4 : 1;
  size_t size = 0;
  for (; size < path.size && slashes; size++) slashes -= path.data[size] == '/';
  return size;
}

// Gives one spelling to the same path, in place.
static void tidy(char *path) {
  if (text_starts_with(text_from(path), "//?/UNC/")) {
    memmove(path + 2, path + 8, strlen(path + 8) + 1);
  } else if (text_starts_with(text_from(path), "//?/") && path[4] && path[5] == ':') {
    memmove(path, path + 4, strlen(path + 4) + 1);
  }
  if (path[0] >= 'a' && path[0] <= 'z') path[0] += 'A' - 'a';
  for (size_t size = strlen(path); size > path_root_size(path) && path[size - 1] == '/';) {
    path[--size] = '\0';
  }
}

char *path_absolute(const char *path, Error *err) {
  wchar_t *wide = utf16_from(path);
  const DWORD size = wide ? GetFullPathNameW(wide, 0, NULL, NULL) : 0;
  wchar_t *full = size ? calloc(size, sizeof *full) : NULL;
  char *absolute = NULL;
  if (wide && (!size || (full && !GetFullPathNameW(wide, size, full, NULL)))) {
    fail_with_last_error(err);
  } else if (full && (absolute = utf8_path_from(full))) {
    tidy(absolute);
  } else {
    (void)fail_no_memory(err);
  }
  free(wide);
  free(full);
  return absolute;
}

char *path_of_home(Error *err) {
  const wchar_t *home = _wgetenv(L"USERPROFILE");
  if (!home || !home[0]) {
    error_set(err, ERROR_NOT_FOUND, "USERPROFILE is not set");
    return NULL;
  }
  char *path = utf8_path_from(home);
  if (!path) (void)fail_no_memory(err);
  return path;
}

static bool visit_entry(const WIN32_FIND_DATAW *entry, EntryVisitor visit, void *context,
                        Error *err) {
  if (wcscmp(entry->cFileName, L".") == 0 || wcscmp(entry->cFileName, L"..") == 0) return true;
  EntryKind kind = entry->dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY ? ENTRY_FOLDER : ENTRY_FILE;
  if (entry->dwFileAttributes & FILE_ATTRIBUTE_REPARSE_POINT) kind = ENTRY_LINK;
  char *name = utf8_from(entry->cFileName);
  const bool ok = name ? visit(context, name, kind, err) : fail_no_memory(err);
  free(name);
  return ok;
}

bool folder_list(const char *path, EntryVisitor visit, void *context, Error *err) {
  Buffer everything = {0};
  buffer_printf(&everything, text_ends_with(text_from(path), "/") ? "%s*" : "%s/*", path);
  wchar_t *wide = everything.failed ? NULL : utf16_path_from(everything.data);
  buffer_free(&everything);
  if (!wide) return fail_no_memory(err);
  WIN32_FIND_DATAW entry;
  HANDLE search = FindFirstFileW(wide, &entry);
  const DWORD code = GetLastError();
  free(wide);
  // The root of an empty drive has not even a ".".
  if (search == INVALID_HANDLE_VALUE) return code == ERROR_FILE_NOT_FOUND || fail_with(code, err);

  bool ok = true;
  do {
    ok = visit_entry(&entry, visit, context, err);
  } while (ok && FindNextFileW(search, &entry));
  ok = ok && (GetLastError() == ERROR_NO_MORE_FILES || fail_with_last_error(err));
  FindClose(search);
  return ok;
}

bool file_open(const char *path, File *file, Error *err) {
  return open_existing(path, GENERIC_READ, file, err);
}

bool file_open_standard_input(File *file, Error *err) {
  HANDLE copy = INVALID_HANDLE_VALUE;
  return DuplicateHandle(GetCurrentProcess(), GetStdHandle(STD_INPUT_HANDLE), GetCurrentProcess(),
                         &copy, 0, FALSE, DUPLICATE_SAME_ACCESS)
             ? adopt(copy, file, err)
             : fail_with_last_error(err);
}

bool file_open_temporary(File *file, Error *err) {
  wchar_t folder[MAX_PATH + 1];
  wchar_t path[MAX_PATH + 1];
  if (!GetTempPathW(COUNT_OF(folder), folder) || !GetTempFileNameW(folder, L"xpr", 0, path)) {
    return fail_with_last_error(err);
  }
  if (adopt(CreateFileW(path, GENERIC_READ | GENERIC_WRITE, 0, NULL, CREATE_ALWAYS,
                        FILE_ATTRIBUTE_TEMPORARY | FILE_FLAG_DELETE_ON_CLOSE, NULL),
            file, err)) {
    return true;
  }
  DeleteFileW(path);
  return false;
}

void file_close(File file) { CloseHandle(handle_of(file)); }

uint64_t file_handle_limit(void) { return UINT64_MAX; }

static DWORD one_transfer(size_t size) {
  return size < MAX_TRANSFER_BYTES ? (DWORD)size : MAX_TRANSFER_BYTES;
}

static OVERLAPPED position_at(uint64_t offset) {
  return (OVERLAPPED){.Offset = (DWORD)offset, .OffsetHigh = (DWORD)(offset >> 32)};
}

static bool failed_at_the_end(void) {
  return GetLastError() == ERROR_HANDLE_EOF || GetLastError() == ERROR_BROKEN_PIPE;
}

bool file_read_at(File file, uint64_t offset, void *out, size_t *size, Error *err) {
  size_t done = 0;
  while (done < *size) {
    OVERLAPPED position = position_at(offset + done);
    DWORD count = 0;
    if (!ReadFile(handle_of(file), (char *)out + done, one_transfer(*size - done), &count,
                  &position) &&
        !failed_at_the_end()) {
      return fail_with_last_error(err);
    }
    if (count == 0) break;
    done += count;
  }
  *size = done;
  return true;
}

bool file_read_next(File file, void *out, size_t *size, Error *err) {
  DWORD count = 0;
  unsigned wait_us = SHORTEST_WAIT_US;
  while (PeekNamedPipe(handle_of(file), NULL, 0, NULL, &count, NULL) && count == 0) {
    if (!interrupt_check(err)) return false;
    thread_sleep_us(wait_us);
    if (wait_us < LONGEST_WAIT_US) wait_us *= 2;
  }
  if (!ReadFile(handle_of(file), out, one_transfer(*size), &count, NULL) && !failed_at_the_end()) {
    return fail_with_last_error(err);
  }
  *size = count;
  return interrupt_check(err);
}

bool file_write_at(File file, uint64_t offset, Text bytes, Error *err) {
  while (bytes.size) {
    OVERLAPPED position = position_at(offset);
    DWORD count = 0;
    if (!WriteFile(handle_of(file), bytes.data, one_transfer(bytes.size), &count, &position)) {
      return fail_with_last_error(err);
    }
    offset += count;
    bytes = text_skip(bytes, count);
  }
  return true;
}

#include <stdlib.h>

#include "base/os_windows.h"

#include "base/buffer.h"

// Leaves room for the name of a file in a folder.
enum { LONG_PATH_SIZE = MAX_PATH - 32 };

wchar_t *utf16_from(const char *utf8) {
  const int size = MultiByteToWideChar(CP_UTF8, 0, utf8, -1, NULL, 0);
  wchar_t *utf16 = size > 0 ? calloc((size_t)size, sizeof *utf16) : NULL;
  if (utf16) MultiByteToWideChar(CP_UTF8, 0, utf8, -1, utf16, size);
  return utf16;
}

char *utf8_from(const wchar_t *utf16) {
  const int size = WideCharToMultiByte(CP_UTF8, 0, utf16, -1, NULL, 0, NULL, NULL);
  char *utf8 = size > 0 ? malloc((size_t)size) : NULL;
  if (utf8) WideCharToMultiByte(CP_UTF8, 0, utf16, -1, utf8, size, NULL, NULL);
  return utf8;
}

static void replace_char(char *string, char from, char to) {
  for (char *at = string; (at = strchr(at, from));) *at = to;
}

char *utf8_path_from(const wchar_t *utf16) {
  char *path = utf8_from(utf16);
  if (path) replace_char(path, '\\', '/');
  return path;
}

wchar_t *utf16_path_from(const char *utf8) {
  Text rest = text_from(utf8);
  Buffer path = {0};
  if (rest.size >= LONG_PATH_SIZE && text_starts_with(rest, "//")) {
    buffer_add_string(&path, "//?/UNC");
    rest = text_skip(rest, 1);
  } else if (rest.size >= LONG_PATH_SIZE && text_starts_with(text_skip(rest, 1), ":/")) {
    buffer_add_string(&path, "//?/");
  }
  buffer_add(&path, rest);
  if (!path.failed) replace_char(path.data, '/', '\\');
  wchar_t *utf16 = path.failed ? NULL : utf16_from(path.data);
  buffer_free(&path);
  return utf16;
}

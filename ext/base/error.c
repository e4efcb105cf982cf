#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

const char *error_code_name(ErrorCode code) {
  static const char *const names[] = {
      [ERROR_NONE] = "ok",
      [ERROR_NO_MEMORY] = "no_memory",
      [ERROR_INTERRUPTED] = "interrupted",
      [ERROR_USAGE] = "usage",
      [ERROR_NOT_FOUND] = "not_found",
      [ERROR_UNREADABLE] = "unreadable",
      [ERROR_NO_PROFILES] = "no_profiles",
      [ERROR_EMPTY_FILE] = "empty_file",
      [ERROR_TRUNCATED] = "truncated",
      [ERROR_SAVED_AS_TEXT] = "saved_as_text",
      [ERROR_LFS_POINTER] = "lfs_pointer",
      [ERROR_NOT_XSPACE] = "not_xspace",
      [ERROR_CORRUPT] = "corrupt",
      [ERROR_TOO_LARGE] = "too_large",
      [ERROR_CHANGED] = "changed",
  };
  return names[code];
}

void error_clear(Error *err) {
  err->code = ERROR_NONE;
  err->message[0] = '\0';
  err->advice[0] = '\0';
}

void error_set(Error *err, ErrorCode code, const char *format, ...) {
  va_list args;
  va_start(args, format);
  (void)vsnprintf(err->message, sizeof err->message, format, args);
  va_end(args);
  err->code = code;
  err->advice[0] = '\0';
}

void error_advise(Error *err, const char *format, ...) {
  va_list args;
  va_start(args, format);
  (void)vsnprintf(err->advice, sizeof err->advice, format, args);
  va_end(args);
}

void error_locate(Error *err, const char *format, ...) {
  if (err->code == ERROR_NO_MEMORY || err->code == ERROR_INTERRUPTED) return;
  char context[sizeof err->message];
  va_list args;
  va_start(args, format);
  (void)vsnprintf(context, sizeof context, format, args);
  va_end(args);

  // When both do not fit, the context is cut: the cause matters more.
  const size_t cause = strlen(err->message) + 1;
  if (cause + 2 >= sizeof err->message) return;
  const size_t room = sizeof err->message - cause - 2;
  const size_t length = strlen(context) < room ? strlen(context) : room;
  memmove(err->message + length + 2, err->message, cause);
  memcpy(err->message, context, length);
  err->message[length] = ':';
  err->message[length + 1] = ' ';
}

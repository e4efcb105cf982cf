// Errors are values: a function that can fail takes an Error and returns false or NULL.
#pragma once

#include <stdbool.h>

#if defined(__MINGW32__) && !defined(__clang__)
#define PRINTF_LIKE(at) __attribute__((format(gnu_printf, at, (at) + 1)))
#else
#define PRINTF_LIKE(at) __attribute__((format(printf, at, (at) + 1)))
#endif

typedef enum ErrorCode {
  ERROR_NONE,
  ERROR_NO_MEMORY,
  ERROR_INTERRUPTED,
  ERROR_USAGE,
  ERROR_NOT_FOUND,
  ERROR_UNREADABLE,
  ERROR_NO_PROFILES,
  ERROR_EMPTY_FILE,
  ERROR_TRUNCATED,
  ERROR_SAVED_AS_TEXT,
  ERROR_LFS_POINTER,
  ERROR_NOT_XSPACE,
  ERROR_CORRUPT,
  ERROR_TOO_LARGE,
  ERROR_CHANGED,
} ErrorCode;

typedef struct Error {
  ErrorCode code;
  char message[1536];  // The file, the place in it and the cause.
  char advice[512];    // What to do about it; may be empty.
} Error;

// The name that users see, such as "not_found".
const char *error_code_name(ErrorCode code);

// As opposed to a lack of memory or an interrupt, which no input should be reported for.
static inline bool error_blames_input(const Error *err) {
  return err->code != ERROR_NO_MEMORY && err->code != ERROR_INTERRUPTED;
}

void error_clear(Error *err);
void error_set(Error *err, ErrorCode code, const char *format, ...) PRINTF_LIKE(3);
void error_advise(Error *err, const char *format, ...) PRINTF_LIKE(2);

// Puts "CONTEXT: " before the message, unless the error has nothing to do with the input.
void error_locate(Error *err, const char *format, ...) PRINTF_LIKE(2);

// For `return fail(...)`. Macros, so that static analysis sees the false.
#define fail(err, ...) (error_set(err, __VA_ARGS__), false)
#define fail_no_memory(err) fail(err, ERROR_NO_MEMORY, "out of memory")

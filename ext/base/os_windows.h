// For the *_windows.c files: the system's header, and text in the system's form.
#pragma once

#define WIN32_LEAN_AND_MEAN
#include <windows.h>
#undef ERROR_NOT_FOUND  // Ours, in error.h.

// Each returns memory for the caller to free, or NULL when there is none.
wchar_t *utf16_from(const char *utf8);
char *utf8_from(const wchar_t *utf16);

// With '/' between the parts.
char *utf8_path_from(const wchar_t *utf16);

// With '\' between the parts, and the prefix that lifts the limit on its length if it needs that.
wchar_t *utf16_path_from(const char *utf8);

// What each operating system provides for the command line. Paths and arguments are UTF-8.
// A function that returns false or NULL leaves the reason in errno.
#pragma once

#include <stdbool.h>
#include <stdio.h>

#ifdef _WIN32
#define OS_LIBRARY_SUFFIX ".dll"
#elif defined(__APPLE__)
#define OS_LIBRARY_SUFFIX ".dylib"
#else
#define OS_LIBRARY_SUFFIX ".so"
#endif

// Makes the arguments UTF-8 and the standard streams binary, and sets up signals.
void os_start(int *count, char ***arguments);

// In columns; 0 if the stream is not a terminal.
size_t os_terminal_width(FILE *stream);

// The folder of this program, with '/' between its parts, for the caller to free.
char *os_program_folder(void);

// For a device or a pipe, which can only be written in place.
FILE *os_open_stream(const char *path);

// A file that is to take the place of `path` once it is complete. Until then Ctrl-C removes it.
// There is at most one at a time.
FILE *os_draft_create(const char *path);

// Both close the file. Publishing is atomic; if it fails, the draft is removed.
bool os_draft_publish(FILE *draft);
void os_draft_discard(FILE *draft);

void os_remove(const char *path);

// Has the first Ctrl-C call `stop`, from a signal handler or another thread, and not end the
// program. The program then winds up and calls os_exit_if_stopped.
void os_on_stop(void (*stop)(void));
void os_exit_if_stopped(void);

// Runs a program, found on PATH unless its name has a folder, and returns its exit status; -1 if
// it did not start. `arguments` starts with the program and ends with NULL.
int os_run(const char *const *arguments);

// As os_run, with standard input and output redirected to files, from where those stand.
int os_filter(const char *const *arguments, FILE *input, FILE *output);

// As os_run, but the program takes this one's place. Returns only if it did not start.
void os_become(const char *const *arguments);

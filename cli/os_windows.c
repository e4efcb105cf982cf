#include <errno.h>
#include <fcntl.h>
#include <io.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "base/os_windows.h"

#include <shellapi.h>

#include "base/buffer.h"
#include "base/number.h"
#include "os.h"

enum { DEFAULT_TERMINAL_WIDTH = 80, LONGEST_PATH = 32768 };

// The handler of Ctrl-C runs on a thread of its own.
static wchar_t *draft_path;
static wchar_t *draft_target;
static atomic_bool has_draft;
static atomic_bool has_child;
static atomic_bool was_stopped;
static void (*_Atomic stop_work)(void);
static UINT code_page_before;

static void restore_console(void) {
  if (code_page_before) SetConsoleOutputCP(code_page_before);
}

// Ending with this status is what tells a calling script to stop too.
static void die_of_ctrl_c(void) {
  if (has_draft) DeleteFileW(draft_path);
  restore_console();
  ExitProcess(STATUS_CONTROL_C_EXIT);
}

static BOOL WINAPI on_console_event(DWORD event) {
  if (event == CTRL_C_EVENT && has_child) return TRUE;  // It is for the child to answer.
  if (event != CTRL_C_EVENT || !stop_work || atomic_exchange(&was_stopped, true)) die_of_ctrl_c();
  stop_work();
  return TRUE;
}

static HANDLE handle_of(FILE *stream) { return (HANDLE)_get_osfhandle(_fileno(stream)); }

static void prepare_stream(FILE *stream) {
  (void)_setmode(_fileno(stream), _O_BINARY);
  DWORD mode = 0;
  if (stream != stdin && GetConsoleMode(handle_of(stream), &mode)) {
    SetConsoleMode(handle_of(stream), mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING);
  }
}

// Those that main() got have lost what the system's code page lacks. They stay if memory is short.
static void take_utf8_arguments(int *count, char ***arguments) {
  int wide_count = 0;
  wchar_t **wide = CommandLineToArgvW(GetCommandLineW(), &wide_count);
  char **words = wide ? calloc((size_t)wide_count + 1, sizeof *words) : NULL;
  int done = 0;
  while (words && done < wide_count && (words[done] = utf8_from(wide[done]))) done++;
  if (words && done == wide_count) {
    *count = wide_count;
    *arguments = words;
  }
  LocalFree(wide);
}

void os_start(int *count, char ***arguments) {
  take_utf8_arguments(count, arguments);
  prepare_stream(stdin);
  prepare_stream(stdout);
  prepare_stream(stderr);
  code_page_before = GetConsoleOutputCP();
  SetConsoleOutputCP(CP_UTF8);
  (void)atexit(restore_console);
  SetConsoleCtrlHandler(on_console_event, TRUE);
}

void os_on_stop(void (*stop)(void)) { stop_work = stop; }

void os_exit_if_stopped(void) {
  if (was_stopped) die_of_ctrl_c();
}

size_t os_terminal_width(FILE *stream) {
  DWORD mode = 0;
  if (!GetConsoleMode(handle_of(stream), &mode)) return 0;
  CONSOLE_SCREEN_BUFFER_INFO screen;
  if (!GetConsoleScreenBufferInfo(handle_of(stream), &screen)) return DEFAULT_TERMINAL_WIDTH;
  return (size_t)(screen.srWindow.Right - screen.srWindow.Left) + 1;
}

char *os_program_folder(void) {
  wchar_t program[LONGEST_PATH];
  char *path =
      GetModuleFileNameW(NULL, program, COUNT_OF(program)) ? utf8_path_from(program) : NULL;
  char *slash = path ? strrchr(path, '/') : NULL;
  if (slash) *slash = '\0';
  return path;
}

static void set_errno_from_last_error(void) {
  switch (GetLastError()) {
    case ERROR_FILE_NOT_FOUND:
    case ERROR_PATH_NOT_FOUND:
      errno = ENOENT;
      break;
    case ERROR_ACCESS_DENIED:
    case ERROR_SHARING_VIOLATION:
      errno = EACCES;
      break;
    case ERROR_DISK_FULL:
      errno = ENOSPC;
      break;
    default:
      errno = EINVAL;
  }
}

FILE *os_open_stream(const char *path) {
  wchar_t *wide = utf16_path_from(path);
  FILE *stream = wide ? _wfopen(wide, L"wb") : NULL;
  free(wide);
  return stream;
}

static bool name_draft(const char *path) {
  Buffer name = {0};
  buffer_printf(&name, "%s.%lu.draft", path, GetCurrentProcessId());
  free(draft_path);
  free(draft_target);
  draft_path = name.failed ? NULL : utf16_path_from(name.data);
  draft_target = utf16_path_from(path);
  buffer_free(&name);
  errno = ENOMEM;
  return draft_path && draft_target;
}

static void remove_draft(void) {
  DeleteFileW(draft_path);
  has_draft = false;
}

FILE *os_draft_create(const char *path) {
  if (!name_draft(path)) return NULL;
  // Unlike fopen, this lets Ctrl-C remove the file while it is open.
  HANDLE handle = CreateFileW(draft_path, GENERIC_WRITE, FILE_SHARE_DELETE, NULL, CREATE_NEW,
                              FILE_ATTRIBUTE_NORMAL, NULL);
  if (handle == INVALID_HANDLE_VALUE) {
    set_errno_from_last_error();
    return NULL;
  }
  has_draft = true;
  const int descriptor = _open_osfhandle((intptr_t)handle, _O_WRONLY | _O_BINARY);
  FILE *draft = descriptor < 0 ? NULL : _fdopen(descriptor, "wb");
  if (draft) return draft;
  if (descriptor < 0) {
    CloseHandle(handle);
  } else {
    _close(descriptor);
  }
  remove_draft();
  return NULL;
}

bool os_draft_publish(FILE *draft) {
  bool ok = fclose(draft) == 0;
  if (ok && !MoveFileExW(draft_path, draft_target, MOVEFILE_REPLACE_EXISTING)) {
    set_errno_from_last_error();
    ok = false;
  }
  if (!ok) remove_draft();
  has_draft = false;
  return ok;
}

void os_draft_discard(FILE *draft) {
  (void)fclose(draft);
  remove_draft();
}

void os_remove(const char *path) {
  wchar_t *wide = utf16_path_from(path);
  if (wide) DeleteFileW(wide);
  free(wide);
}

// A program gets one string and splits it itself. Backslashes count double only before a quote.
static void add_quoted(Buffer *line, const char *word) {
  buffer_add_string(line, line->size ? " \"" : "\"");
  for (size_t backslashes = 0;; word++) {
    for (size_t i = 0; (*word == '"' || !*word) && i < backslashes; i++)
      buffer_add_char(line, '\\');
    if (!*word) break;
    if (*word == '"') buffer_add_char(line, '\\');
    buffer_add_char(line, *word);
    backslashes = *word == '\\' ? backslashes + 1 : 0;
  }
  buffer_add_char(line, '"');
}

// Looks on PATH alone: CreateProcess would first try the current folder, which may be a download.
static bool find_program(const char *name, wchar_t *program) {
  wchar_t *wide = utf16_path_from(name);
  const bool found =
      wide && SearchPathW(_wgetenv(L"PATH"), wide, L".exe", LONGEST_PATH, program, NULL);
  free(wide);
  return found;
}

static int run_with(const char *const *arguments, STARTUPINFOW startup) {
  Buffer line = {0};
  for (const char *const *word = arguments; *word; word++) add_quoted(&line, *word);
  wchar_t *wide_line = line.failed ? NULL : utf16_from(line.data);
  buffer_free(&line);

  wchar_t program[LONGEST_PATH];
  startup.cb = sizeof startup;
  PROCESS_INFORMATION child;
  const bool started =
      wide_line && find_program(arguments[0], program) &&
      CreateProcessW(program, wide_line, NULL, NULL, TRUE, 0, NULL, NULL, &startup, &child);
  if (!started) set_errno_from_last_error();
  free(wide_line);
  if (!started) return -1;

  has_child = true;
  DWORD status = EXIT_FAILURE;
  WaitForSingleObject(child.hProcess, INFINITE);
  GetExitCodeProcess(child.hProcess, &status);
  has_child = false;
  CloseHandle(child.hThread);
  CloseHandle(child.hProcess);
  return (int)(status & INT_MAX);
}

int os_run(const char *const *arguments) { return run_with(arguments, (STARTUPINFOW){0}); }

static HANDLE handle_to_pass_on(FILE *stream) {
  SetHandleInformation(handle_of(stream), HANDLE_FLAG_INHERIT, HANDLE_FLAG_INHERIT);
  return handle_of(stream);
}

int os_filter(const char *const *arguments, FILE *input, FILE *output) {
  return run_with(arguments, (STARTUPINFOW){.dwFlags = STARTF_USESTDHANDLES,
                                            .hStdInput = handle_to_pass_on(input),
                                            .hStdOutput = handle_to_pass_on(output),
                                            .hStdError = handle_to_pass_on(stderr)});
}

// Windows has no exec, so this program waits for the other and ends as it does.
void os_become(const char *const *arguments) {
  const int status = os_run(arguments);
  if (status >= 0) exit(status);
}

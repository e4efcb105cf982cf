#include <errno.h>
#include <limits.h>
#include <signal.h>
#include <spawn.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>
#ifdef __APPLE__
#include <crt_externs.h>
#include <mach-o/dyld.h>
#define environ (*_NSGetEnviron())
#endif

#include "os.h"

enum { DEFAULT_TERMINAL_WIDTH = 80, STATUS_OF_SIGNAL = 128 };

static char draft_path[PATH_MAX];
static char draft_target[PATH_MAX];
static volatile sig_atomic_t has_draft;
static volatile sig_atomic_t stop_signal;
static void (*volatile stop_work)(void);

// Dying of the signal itself is what tells a calling script to stop too.
static void die_of(int number) {
  if (has_draft) unlink(draft_path);
  (void)signal(number, SIG_DFL);
  (void)raise(number);
}

static void on_signal(int number) {
  if (!stop_work || stop_signal) {
    die_of(number);
    return;
  }
  stop_signal = number;
  stop_work();
}

// A signal that the caller ignores, as nohup does, stays ignored.
static void handle(int number, void (*handler)(int)) {
  struct sigaction action;
  if (sigaction(number, NULL, &action) != 0 || action.sa_handler == SIG_IGN) return;
  action = (struct sigaction){.sa_handler = handler};
  sigaction(number, &action, NULL);
}

// Unlike SIG_IGN, a handler is not passed on to the programs that we start.
static void do_nothing(int number) { (void)number; }

void os_start(int *count, char ***arguments) {  // NOLINT(readability-non-const-parameter)
  (void)count;
  (void)arguments;
  handle(SIGINT, on_signal);
  handle(SIGTERM, on_signal);
  handle(SIGHUP, on_signal);
  handle(SIGXFSZ, do_nothing);     // Passing a file size limit is then a failed write.
  (void)signal(SIGPIPE, SIG_DFL);  // `| head` ends the program quietly.
}

void os_on_stop(void (*stop)(void)) { stop_work = stop; }

void os_exit_if_stopped(void) {
  if (stop_signal) die_of(stop_signal);
}

size_t os_terminal_width(FILE *stream) {
  if (!isatty(fileno(stream))) return 0;
  struct winsize size;
  const bool is_known = ioctl(fileno(stream), TIOCGWINSZ, &size) == 0 && size.ws_col;
  return is_known ? size.ws_col : DEFAULT_TERMINAL_WIDTH;
}

char *os_program_folder(void) {
#ifdef __APPLE__
  char program[PATH_MAX];
  if (_NSGetExecutablePath(program, &(uint32_t){sizeof program}) != 0) return NULL;
#else
  const char *program = "/proc/self/exe";
#endif
  char *path = realpath(program, NULL);
  char *slash = path ? strrchr(path, '/') : NULL;
  if (slash) *slash = '\0';
  return path;
}

FILE *os_open_stream(const char *path) { return fopen(path, "w"); }

// Those of the file that is replaced, or else those of any new file.
static mode_t permissions_for(const char *path) {
  struct stat status;
  if (stat(path, &status) == 0) return status.st_mode & 0777;
  const mode_t mask = umask(0);
  umask(mask);
  return 0666 & ~mask;
}

// Writing through a link replaces the file that it points to.
static bool name_draft(const char *path) {
  if (!realpath(path, draft_target)) (void)snprintf(draft_target, sizeof draft_target, "%s", path);
  const char *slash = strrchr(draft_target, '/');
  const int folder_size = slash ? (int)(slash + 1 - draft_target) : 0;
  const int size =
      snprintf(draft_path, sizeof draft_path, "%.*s.xprof-sql-XXXXXX", folder_size, draft_target);
  errno = ENAMETOOLONG;
  return strlen(path) < sizeof draft_target && size < (int)sizeof draft_path;
}

static void remove_draft(void) {
  const int reason = errno;
  unlink(draft_path);
  has_draft = false;
  errno = reason;
}

FILE *os_draft_create(const char *path) {
  if (!name_draft(path) || (access(draft_target, W_OK) != 0 && errno != ENOENT)) return NULL;
  const int descriptor = mkstemp(draft_path);
  if (descriptor < 0) return NULL;
  has_draft = true;
  fchmod(descriptor, permissions_for(draft_target));
  FILE *draft = fdopen(descriptor, "w");
  if (!draft) {
    close(descriptor);
    remove_draft();
  }
  return draft;
}

bool os_draft_publish(FILE *draft) {
  const bool ok = fclose(draft) == 0 && rename(draft_path, draft_target) == 0;
  if (!ok) remove_draft();
  has_draft = false;
  return ok;
}

void os_draft_discard(FILE *draft) {
  (void)fclose(draft);
  remove_draft();
}

void os_remove(const char *path) { unlink(path); }

static int spawn_and_wait(const char *const *arguments, const posix_spawn_file_actions_t *actions) {
  pid_t child = 0;
  errno = posix_spawnp(&child, arguments[0], actions, NULL, (char *const *)arguments, environ);
  if (errno) return -1;
  handle(SIGINT, do_nothing);  // Ctrl-C is for the child to answer.
  int status = 0;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) continue;
  handle(SIGINT, on_signal);
  return WIFSIGNALED(status) ? STATUS_OF_SIGNAL + WTERMSIG(status) : WEXITSTATUS(status);
}

int os_run(const char *const *arguments) { return spawn_and_wait(arguments, NULL); }

int os_filter(const char *const *arguments, FILE *input, FILE *output) {
  posix_spawn_file_actions_t actions;
  errno = posix_spawn_file_actions_init(&actions);
  if (errno) return -1;
  errno = posix_spawn_file_actions_adddup2(&actions, fileno(input), STDIN_FILENO);
  if (!errno) errno = posix_spawn_file_actions_adddup2(&actions, fileno(output), STDOUT_FILENO);
  const int status = errno ? -1 : spawn_and_wait(arguments, &actions);
  posix_spawn_file_actions_destroy(&actions);
  return status;
}

void os_become(const char *const *arguments) { execvp(arguments[0], (char *const *)arguments); }

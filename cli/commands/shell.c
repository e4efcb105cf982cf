#include <errno.h>

#include "command.h"
#include "os.h"
#include "paths.h"

#define EXTENSION_FILE "xprof" OS_LIBRARY_SUFFIX

// Adds the extension of this build or installation, or else leaves the system to find one.
static void add_extension_path(Buffer *path) {
  static const char *const places[] = {".", XPROF_BIN_TO_LIB, NULL};
  char *folder = os_program_folder();
  for (const char *const *place = places; folder && *place && !path->size; place++) {
    buffer_printf(path, "%s/%s/" EXTENSION_FILE, folder, *place);
    if (!path->failed && !path_exists(path->data)) buffer_clear(path);
  }
  if (!path->size) buffer_add_string(path, EXTENSION_FILE);
  free(folder);
}

// In the shell's double quotes, any byte can be written in octal.
static void add_load_command(Buffer *command) {
  Buffer path = {0};
  add_extension_path(&path);
  buffer_add_string(command, ".load \"");
  for (size_t i = 0; i < path.size; i++) buffer_printf(command, "\\%03o", (uint8_t)path.data[i]);
  buffer_add_char(command, '"');
  command->failed |= path.failed;
  buffer_free(&path);
}

// In hex, nothing in the text can be taken for SQL or for a command of the shell.
static void add_inert_text(Buffer *sql, Text text) {
  buffer_add_string(sql, "CAST(x'");
  buffer_add_hex(sql, text);
  buffer_add_string(sql, "' AS TEXT)");
}

// The statements print nothing, so that the shell's output is the user's alone.
static bool add_open_statements(Buffer *sql, const Arguments *arguments, Error *err) {
  OpenOptions options = {0};
  Buffer json = {0};
  const bool ok = open_options_read(&options, arguments, err);
  add_open_options_json(&json, &options);
  for (size_t i = 0; i < arguments->operands.count; i++) {
    buffer_add_string(sql, "SELECT 1 WHERE xprof_open(");
    add_inert_text(sql, text_from(arguments->operands.items[i]));
    buffer_add_string(sql, ", NULL, ");
    add_inert_text(sql, buffer_text(&json));
    buffer_add_string(sql, ") IS NULL;");
  }
  sql->failed |= json.failed;
  buffer_free(&json);
  array_free(&options.hosts);
  return ok;
}

static bool run_shell(Invocation *call, const char *const *command, Error *err) {
  for (size_t i = 0; os_terminal_width(stdin) && i < call->database.runs.count; i++)
    print_note("run %s is open", call->database.runs.items[i]);
  call->status = os_run(command);
  if (call->status >= 0) return true;
  error_set(err, ERROR_NOT_FOUND, "cannot run sqlite3: %s", strerror(errno));
  error_advise(err, "Install SQLite's shell, or use `xprof-sql query`, which needs none.");
  return false;
}

static bool run_on_profiles(Invocation *call, Error *err) {
  Buffer load = {0};
  Buffer open = {0};
  add_load_command(&load);
  bool ok = add_open_statements(&open, &call->arguments, err);
  if (ok && (load.failed || open.failed)) ok = fail_no_memory(err);
  const char *command[] = {"sqlite3",  "-cmd", load.data, "-cmd", buffer_text(&open).data,
                           ":memory:", NULL};
  ok = ok && run_shell(call, command, err);
  buffer_free(&load);
  buffer_free(&open);
  return ok;
}

// SQLite knows where each system keeps temporary files, but tells only through an open file.
static char *temporary_file_name(void) {
  sqlite3_vfs *vfs = sqlite3_vfs_find(NULL);
  sqlite3_file *file = calloc(1, (size_t)vfs->szOsFile);
  const int flags = SQLITE_OPEN_TEMP_DB | SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE |
                    SQLITE_OPEN_EXCLUSIVE | SQLITE_OPEN_DELETEONCLOSE;
  char *name = NULL;
  if (file && vfs->xOpen(vfs, NULL, file, flags, NULL) == SQLITE_OK)
    file->pMethods->xFileControl(file, SQLITE_FCNTL_TEMPFILENAME, (void *)&name);
  if (file && file->pMethods) file->pMethods->xClose(file);
  free(file);
  return name;
}

// Several paths, or a part of an export, were gathered in a database that has no file yet.
static bool run_on_copy(Invocation *call, Error *err) {
  char *file = temporary_file_name();
  if (!file) return fail(err, ERROR_UNREADABLE, "there is no folder for temporary files");
  const bool ok = sql_execute(call->database.db, err, "VACUUM INTO %Q", file) &&
                  run_shell(call, (const char *[]){"sqlite3", "-readonly", file, NULL}, err);
  os_remove(file);
  sqlite3_free(file);
  return ok;
}

static bool run_on_export(Invocation *call, Error *err) {
  const char *file = sqlite3_db_filename(call->database.db, "main");
  if (!file || !*file) return run_on_copy(call, err);
  return run_shell(call, (const char *[]){"sqlite3", "-readonly", file, NULL}, err);
}

static bool run(Invocation *call, Error *err) {
  for (size_t i = 0; i < call->arguments.operands.count; i++)
    if (strcmp(call->arguments.operands.items[i], "-") == 0)
      return fail(err, ERROR_USAGE,
                  "the shell needs standard input itself; save the profile first");
  // Opening them here first turns a bad path into an error, not into an empty shell.
  return open_operands(call, ALL_RUNS, err) &&
         (call->database.is_export ? run_on_export(call, err) : run_on_profiles(call, err));
}

const Command shell_command = {
    .name = "shell",
    .usage = "PATH...",
    .summary = "start sqlite3 with the runs open",
    .description = "Starts the sqlite3 shell with the extension loaded and the runs open.",
    .examples = "xprof-sql shell logs/",
    .options = OPTIONS(HOST_OPTION, OPEN_OPTIONS),
    .run = run,
};

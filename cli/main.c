// xprof-sql: finds the command, parses its arguments, runs it and reports a failure.
#include "base/progress.h"
#include "help.h"
#include "os.h"
#include "paths.h"
#include "python.h"
#include "view.h"

// What the words of the command line ask for.
typedef struct Request {
  const Command *command;  // NULL if nothing has the name.
  const char *name;
  char **words;  // The command's arguments.
  bool wants_help;
} Request;

// XProf's other names for its tools.
static const struct {
  const char *old;
  const char *current;
} legacy_names[] = {
    {"tensorflow_stats", "framework_op_stats"},
    {"hlo_op_stats", "hlo_stats"},
    {"hlo_op_profile", "op_profile"},
    {"input_pipeline", "input_pipeline_analyzer"},
};

static const Command *find_among(const Command *const *commands, Text name) {
  while (*commands && !same_when_folded(text_from((*commands)->name), name)) commands++;
  return *commands;
}

// Sets the request's command and name if `word` names a command or a view.
static bool find_command(Request *request, const char *word) {
  Text name = text_from(word);
  while (text_ends_with(name, "^") || text_ends_with(name, "@")) name.size--;
  for (size_t i = 0; i < COUNT_OF(legacy_names); i++)
    if (text_is(name, legacy_names[i].old)) name = text_from(legacy_names[i].current);

  static char view_name[LONGEST_SUGGESTION + 1];
  Relation relation;
  request->command = find_among(all_commands, name);
  if (request->command) {
    request->name = request->command->name;
  } else if (relation_find(name, &relation)) {
    (void)snprintf(view_name, sizeof view_name, "%.*s", TEXT_ARGS(relation_short_name(&relation)));
    request->command = &any_view_command;
    request->name = view_name;
  }
  return request->command;
}

static bool is_help_option(const char *word) {
  return strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0;
}

// The command may follow options or paths. This moves it in front of them.
static void bring_command_forward(char **words) {
  Request probe = {0};
  for (size_t i = 1; words[i] && !find_command(&probe, words[0]); i++) {
    if (!find_command(&probe, words[i]) || path_exists(words[i])) continue;
    char *name = words[i];
    memmove((void *)(words + 1), (const void *)words, i * sizeof *words);
    words[0] = name;
  }
}

static bool fail_unknown_name(const char *word, Error *err) {
  Suggestion suggestion = {.typed = text_from(word)};
  for (const Command *const *command = all_commands; *command; command++)
    suggestion_offer(&suggestion, text_from((*command)->name));
  for (const Command *const *command = python_commands; *command; command++)
    suggestion_offer(&suggestion, text_from((*command)->name));
  offer_relations(&suggestion);
  error_set(err, ERROR_USAGE, "there is no view, command, file or folder called '%s'", word);
  if (!suggestion_advise(&suggestion, "", err))
    error_advise(err, "`xprof-sql views` lists the views, and `xprof-sql --help` the commands.");
  return false;
}

static bool read_request(Request *request, char **words, Error *err) {
  bring_command_forward(words);
  for (char **word = words; *word && strcmp(*word, "--") != 0; word++)
    request->wants_help |= is_help_option(*word);

  request->words = words + 1;
  // On its own, a name that needs a path to work on may be the name of a folder.
  if (find_command(request, words[0]) &&
      (words[1] || !request->command->min_operands || !path_exists(words[0])))
    return true;
  const bool looks_like_path = words[0][0] == '-' || strpbrk(words[0], "/\\.*?~");
  if (!looks_like_path && !path_exists(words[0])) return fail_unknown_name(words[0], err);
  request->words = words;
  return find_command(request, "summary") || fail_unknown_name(words[0], err);
}

static bool check_operands(const Request *request, size_t count, Error *err) {
  const Command *command = request->command;
  if (count >= command->min_operands && (!command->max_operands || count <= command->max_operands))
    return true;
  error_set(err, ERROR_USAGE, "too %s arguments for %s",
            count < command->min_operands ? "few" : "many", request->name);
  error_advise(err, "Usage: xprof-sql %s %s", request->name, command->usage);
  return false;
}

static bool check_output(const char *path, const Arguments *arguments, Error *err) {
  bool is_input = text_ends_with(text_from(path), ".xplane.pb") && path_exists(path);
  for (size_t i = 0; path && i < arguments->operands.count; i++)
    is_input |= is_same_file(path, arguments->operands.items[i]);
  return !is_input ||
         fail(err, ERROR_USAGE, "--output would overwrite %s, a profile or an export", path);
}

static void add_help(Buffer *out, const Request *request) {
  Relation relation;
  if (request->command == &any_view_command && relation_find(text_from(request->name), &relation))
    add_relation_help(out, &relation, request->command);
  else
    add_command_help(out, request->command);
}

static bool run_request(const Request *request, Invocation *call, Error *err) {
  const Command *command = request->command;
  call->name = request->name;
  if (!arguments_parse(&call->arguments, request->words, command->options,
                       command->takes_column_options, err)) {
    if (!*err->advice) error_advise(err, "See `xprof-sql %s --help`.", request->name);
    return false;
  }
  const char *path =
      command->writes_output_itself ? NULL : option_value(&call->arguments, "output");
  return check_operands(request, call->arguments.operands.count, err) &&
         check_output(path, &call->arguments, err) && output_open(&call->out, path, err) &&
         command->run(call, err);
}

static bool run(char **words, Invocation *call, Error *err) {
  if (!words[0]) {
    error_set(err, ERROR_USAGE, "name a profile, as in `xprof-sql logs/`");
    error_advise(err, "See `xprof-sql --help`.");
    return false;
  }
  if (strcmp(words[0], "help") == 0) {
    words[0] = words[1] ? words[1] : "--help";
    if (words[1]) words[1] = "--help";
  }
  if (find_among(python_commands, text_from(words[0]))) return run_in_python(words, err);

  Request request = {0};
  if (!output_open(&call->out, NULL, err)) return false;
  if (strcmp(words[0], "--version") == 0 || strcmp(words[0], "-V") == 0)
    buffer_printf(&call->out.text, "xprof-sql " XPROF_VERSION " (SQLite %s)\n",
                  sqlite3_libversion());
  else if (is_help_option(words[0]) && !words[1])
    add_program_help(&call->out.text);
  else if (!read_request(&request, words, err))
    return false;
  else if (request.wants_help)
    add_help(&call->out.text, &request);
  else
    return run_request(&request, call, err);
  return true;
}

static void show_hosts_read(size_t done, size_t count) {
  progress_show("reading: %zu of %zu hosts", done, count);
}

int main(int count, char **words) {
  os_start(&count, &words);
  // No connection is shared between threads, and nothing asks how much memory is in use.
  sqlite3_config(SQLITE_CONFIG_MULTITHREAD);
  sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);
  // Views open many small temporary tables; by default each would start with twenty pages.
  sqlite3_config(SQLITE_CONFIG_PAGECACHE, NULL, 0, 0);
  progress_swap(show_hosts_read);

  Invocation call = {.status = EXIT_DONE};
  Error err = {0};
  const bool ok = run(words + (count > 0), &call, &err) && output_finish(&call.out, &err);
  progress_clear();
  output_close(&call.out);
  database_close(&call.database);
  arguments_free(&call.arguments);
  if (!ok) print_error(&err);
  os_exit_if_stopped();
  return ok ? call.status : EXIT_ERROR;
}

#include <inttypes.h>

#include "source/host_choice.h"
#include "tables/adapter/run.h"
#include "tables/adapter/table.h"
#include "tables/views/views.h"

enum { SOURCE, NAME, OPTIONS };

#define OPTIONS_EXAMPLE "{\"salvage\": true, \"hosts\": [\"host0\", \"host1\"]}"

typedef struct Options {
  bool salvage;
  bool names_hosts;
  ARRAY(const char *) hosts;
  Arena arena;
} Options;

// NULL for an absent or NULL argument.
static bool string_argument(const Call *call, int index, const char **string, Error *err) {
  *string = NULL;
  if (index >= call->count || sqlite3_value_type(call->arguments[index]) == SQLITE_NULL)
    return true;
  *string = (const char *)sqlite3_value_text(call->arguments[index]);
  if (!*string) return fail_no_memory(err);
  return strlen(*string) == (size_t)sqlite3_value_bytes(call->arguments[index]) ||
         fail(err, ERROR_USAGE, "argument %d of xprof_open has a NUL character", index + 1);
}

// Takes one node of the JSON document, as json_tree() describes it.
static bool take_option(Options *options, Text path, Text type, Text value, Error *err) {
  if (text_is(path, "$")) {
    return text_is(type, "object") || fail(err, ERROR_USAGE, "the options are not a JSON object");
  }
  if (text_is(path, "$.salvage")) {
    options->salvage = text_is(value, "1");
    return options->salvage || text_is(value, "0") ||
           fail(err, ERROR_USAGE, "the option salvage is true or false");
  }
  const bool is_hosts = text_is(path, "$.hosts");
  if (!is_hosts && !text_starts_with(path, "$.hosts[")) {
    return fail(err, ERROR_USAGE, "no option is named %.*s", TEXT_ARGS(text_skip(path, 2)));
  }
  if (is_hosts && text_is(type, "null")) return true;
  options->names_hosts = true;
  if (is_hosts && text_is(type, "array")) return true;
  if (!text_is(type, "text")) {
    return fail(err, ERROR_USAGE, "the option hosts is a name or an array of names");
  }
  const char *host = string_in(&options->arena, value);
  return (host && array_push(&options->hosts, host)) || fail_no_memory(err);
}

static Text column_text(sqlite3_stmt *statement, int column) {
  return text_from((const char *)sqlite3_column_text(statement, column));
}

static bool read_options(sqlite3 *db, const char *json, Options *options, Error *err) {
  if (!json) return true;
  sqlite3_stmt *nodes = NULL;
  int status =
      sqlite3_prepare_v2(db, "SELECT fullkey, type, atom FROM json_tree(?)", -1, &nodes, NULL);
  if (status == SQLITE_OK) status = sqlite3_bind_text(nodes, 1, json, -1, SQLITE_STATIC);
  bool ok = true;
  while (ok && (status == SQLITE_OK || status == SQLITE_ROW) &&
         (status = sqlite3_step(nodes)) == SQLITE_ROW) {
    ok = take_option(options, column_text(nodes, 0), column_text(nodes, 1), column_text(nodes, 2),
                     err);
  }
  if (ok && status != SQLITE_DONE) {
    ok = status == SQLITE_NOMEM ? fail_no_memory(err)
                                : fail(err, ERROR_USAGE, "the options: %s", sqlite3_errmsg(db));
  }
  sqlite3_finalize(nodes);
  if (ok && options->names_hosts && !options->hosts.count) {
    ok = fail(err, ERROR_USAGE, "the option hosts names no host");
  }
  if (!ok && err->code == ERROR_USAGE) error_advise(err, "they look like '" OPTIONS_EXAMPLE "'");
  return ok;
}

static Run *open_path(const char *path, const Options *options, Error *err) {
  Discovery found = {0};
  Run *run = NULL;
  if (discover_one(path, &found, err) &&
      choose_hosts(&found.runs.items[0], options->hosts.items, options->hosts.count, err)) {
    run = run_from_files(&found.runs.items[0], options->salvage, err);
  }
  discovery_free(&found);
  if (run) run->has_chosen_hosts = options->names_hosts;
  if (!run || run->host_count) return run;
  *err = run->lost_hosts.items[0].cause;
  run_release(run);
  return NULL;
}

static Run *open_source(const Call *call, const Options *options, Error *err) {
  sqlite3_value *source = call->arguments[SOURCE];
  Run *ready = sqlite3_value_pointer(source, RUN_POINTER_TYPE);
  if (ready) {
    run_retain(ready);
    return ready;
  }
  if (sqlite3_value_type(source) == SQLITE_BLOB) {
    const char *bytes = sqlite3_value_blob(source);
    const size_t size = (size_t)sqlite3_value_bytes(source);
    if (size && !bytes) (void)fail_no_memory(err);
    return size && !bytes ? NULL : run_from_blob((Text){bytes, size}, options->salvage, err);
  }
  const char *path = NULL;
  if (!string_argument(call, SOURCE, &path, err)) return NULL;
  if (path) return open_path(path, options, err);
  error_set(err, ERROR_USAGE, "xprof_open needs a path or a BLOB, and got NULL");
  error_advise(err, "readfile() gives NULL for a file that does not exist");
  return NULL;
}

static bool have_one_path(const Run *a, const Run *b) {
  return a->path && b->path && strcmp(a->path, b->path) == 0;
}

// 1 for STEM, N for STEM~N, and 0 for any other name.
static uint64_t number_of(Text name, Text stem) {
  if (!text_equal(text_head(name, stem.size), stem)) return 0;
  const Text rest = text_skip(name, stem.size);
  uint64_t number = 0;
  if (rest.size == 0) return 1;
  return rest.data[0] == '~' && text_to_uint(text_skip(rest, 1), &number) && number < INT64_MAX
             ? number
             : 0;
}

// The name that this path has already, or else its folder's, numbered if that is taken.
static void add_default_name(const Connection *connection, const Run *run, Buffer *name) {
  buffer_add_utf8(name, text_from(run->name));
  uint64_t highest = 0;
  for (size_t i = 0; i < connection->runs.count; i++) {
    const Run *other = connection->runs.items[i];
    const uint64_t number = number_of(text_from(other->name), buffer_text(name));
    if (number && have_one_path(run, other)) {
      buffer_add_string(name, other->name + name->size);
      return;
    }
    if (number > highest) highest = number;
  }
  if (connection_find_run(connection, buffer_text(name)))
    buffer_printf(name, "~%" PRIu64, highest + 1);
}

static bool name_run(const Connection *connection, Run *run, const char *given, Error *err) {
  Buffer name = {0};
  if (given) {
    buffer_add_utf8(&name, text_from(given));
  } else {
    add_default_name(connection, run, &name);
  }
  free(run->name);
  run->name = name.data;
  return !name.failed || fail_no_memory(err);
}

static bool check_allowed(const Connection *connection, const char *name, Error *err) {
  if (connection->locked) {
    return fail(err, ERROR_USAGE, "xprof_lock() was called: this connection can open nothing more");
  }
  if (name && !name[0]) return fail(err, ERROR_USAGE, "a run's name cannot be empty");
  return views_refuse_export(connection->db, err);
}

static bool open_run(const Call *call, Error *err) {
  Connection *connection = call->connection;
  const char *name = NULL;
  const char *json = NULL;
  Options options = {0};
  Run *run = NULL;
  if (string_argument(call, NAME, &name, err) && string_argument(call, OPTIONS, &json, err) &&
      check_allowed(connection, name, err) && read_options(connection->db, json, &options, err)) {
    run = open_source(call, &options, err);
  }
  const bool ok =
      run && name_run(connection, run, name, err) && connection_add_run(connection, run, err);
  if (ok) result_value(call->context, text_value(text_from(run->name)));
  run_release(run);
  array_free(&options.hosts);
  arena_free(&options.arena);
  return ok;
}

const Function open_function = {
    .name = "xprof_open",
    .signature = "xprof_open(path_or_blob [, name [, options_json]])",
    .doc =
        "Opens a file, a run folder, a pattern, or the newest run under a log folder at any depth, "
        "and returns the run's name. That is its folder's unless `name` is given; another path "
        "with "
        "the same default gets `~2`. A name that is given again replaces its run. The options are "
        "`salvage`, to keep what is whole of a damaged run, and `hosts`, the names or patterns of "
        "the "
        "hosts to open: `" OPTIONS_EXAMPLE "`.",
    .min_arguments = 1,
    .max_arguments = 3,
    .direct_only = true,
    .call = open_run,
};

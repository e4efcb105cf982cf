#include "tables/hlo/arguments.h"

enum { LISTED_MODULES = 12 };

static const Run *find_run(const Connection *connection, Text name, Error *err) {
  if (!name.data && connection->runs.count == 1) return connection->runs.items[0];
  for (size_t i = 0; name.data && i < connection->runs.count; i++) {
    if (text_is(name, connection->runs.items[i]->name)) return connection->runs.items[i];
  }
  if (name.data) {
    error_set(err, ERROR_USAGE, "no open run is called '%.*s'", TEXT_ARGS(name));
  } else {
    error_set(err, ERROR_USAGE, "%zu runs are open, so the run must be named",
              connection->runs.count);
  }
  error_advise(err, "xprof_runs lists the open runs.");
  return NULL;
}

// 3 for "name(id)", 2 for the id, 1 for the name or for anything if nothing is wanted; else 0.
static int closeness(const ModuleWalk *walk, Text wanted) {
  uint64_t id = 0;
  if (text_equal(wanted, walk->program->name)) return 3;
  if (text_to_uint(wanted, &id) && id == walk->id.value) return 2;
  return !wanted.data || text_equal(wanted, walk->name);
}

static uint64_t proto_size(const Program *program) {
  return program->proto.end - program->proto.start;
}

static bool fail_no_module(const Run *run, Text wanted, Text list, Error *err) {
  if (list.size == 0)
    return fail(err, ERROR_USAGE, "%s holds no HLO modules", run->path ? run->path : run->name);
  return fail(err, ERROR_USAGE, "%s has no module '%.*s'; there are: %s", run->name,
              TEXT_ARGS(wanted), list.data);
}

static bool choose_program(ModuleWalk *best, const Run *run, Text wanted, Error *err) {
  ModuleWalk walk = {.run = run};
  Buffer list = {0};
  int best_closeness = 0;
  for (size_t count = 0; module_walk_next_program(&walk, err); count++) {
    if (count < LISTED_MODULES) {
      buffer_printf(&list, "%s%.*s", count ? ", " : "", TEXT_ARGS(walk.program->name));
    }
    if (count == LISTED_MODULES) buffer_add_string(&list, ", ...");
    const int close = closeness(&walk, wanted);
    if (close == 0 || close < best_closeness) continue;
    if (close == best_closeness && proto_size(walk.program) <= proto_size(best->program)) continue;
    *best = (ModuleWalk){
        .id = walk.id, .name = walk.name, .program = walk.program, .host = walk.host, .run = run};
    best_closeness = close;
  }
  const bool ok =
      !err->code && (best_closeness || fail_no_module(run, wanted, buffer_text(&list), err));
  buffer_free(&list);
  module_walk_finish(&walk);
  return ok;
}

bool text_argument(const Call *call, int index, Text *text, Error *err) {
  *text = NO_TEXT;
  if (index >= call->count || sqlite3_value_type(call->arguments[index]) == SQLITE_NULL)
    return true;
  text->data = (const char *)sqlite3_value_text(call->arguments[index]);
  text->size = (size_t)sqlite3_value_bytes(call->arguments[index]);
  return text->data || fail_no_memory(err);
}

int64_t integer_argument(const Call *call, int index, int64_t otherwise) {
  const bool is_given =
      index < call->count && sqlite3_value_type(call->arguments[index]) != SQLITE_NULL;
  return is_given ? sqlite3_value_int64(call->arguments[index]) : otherwise;
}

bool module_of_call(const Call *call, ModuleWalk *walk, Error *err) {
  Text run;
  Text module;
  if (!text_argument(call, 0, &run, err) || !text_argument(call, 1, &module, err)) return false;
  const Run *found = find_run(call->connection, run, err);
  const char *problem = NULL;
  if (!found || !choose_program(walk, found, module, err) ||
      !hlo_module_of(walk->host->profile, walk->id, &walk->module, err) ||
      !hlo_module_problem(walk->host->profile, walk->id, &problem, err)) {
    return false;
  }
  return walk->module ||
         fail(err, ERROR_CORRUPT, "%s: module %.*s is damaged: %s",
              source_label(walk->host->profile->source), TEXT_ARGS(walk->program->name), problem);
}

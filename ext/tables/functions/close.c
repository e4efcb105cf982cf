#include "tables/adapter/table.h"

static bool close_run(const Call *call, Error *err) {
  // A visitor to a server could otherwise close a run that nobody can open again.
  if (call->connection->locked) {
    return fail(err, ERROR_USAGE, "xprof_lock() was called: this connection can close nothing");
  }
  const Text name = text_from((const char *)sqlite3_value_text(call->arguments[0]));
  Run *run = connection_find_run(call->connection, name);
  if (!run) {
    error_set(err, ERROR_USAGE, "no run named '%.*s' is open", TEXT_ARGS(name));
    error_advise(err, "SELECT run FROM xprof_runs lists those that are");
    return false;
  }
  connection_remove_run(call->connection, run);
  result_value(call->context, text_value(name));
  return true;
}

const Function close_function = {
    .name = "xprof_close",
    .signature = "xprof_close(name)",
    .doc = "Closes a run and returns its name. A scan of a table that is under way still finishes.",
    .min_arguments = 1,
    .max_arguments = 1,
    .direct_only = true,
    .call = close_run,
};

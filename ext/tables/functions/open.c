#include "source/run_files.h"
#include "tables/adapter/table.h"

static bool open_hosts(Run *run, RunFiles *files, Error *err) {
  run->hosts = calloc(files->hosts.count, sizeof *run->hosts);
  if (!run->hosts) return fail_no_memory(err);
  for (size_t i = 0; i < files->hosts.count; i++) {
    HostFile *file = &files->hosts.items[i];
    Host *host = &run->hosts[run->host_count++];
    *host = (Host){.run = run, .name = file->name, .path = file->path, .index = i};
    *file = (HostFile){0};
    host->profile = profile_open(host->path, false, err);
    if (!host->profile) return false;
  }
  return true;
}

static bool open_run(const Call *call, Error *err) {
  const char *path = (const char *)sqlite3_value_text(call->arguments[0]);
  const char *name = call->count > 1 ? (const char *)sqlite3_value_text(call->arguments[1]) : NULL;
  if (!path) return fail(err, ERROR_USAGE, "xprof_open needs a path");
  Run *run = calloc(1, sizeof *run);
  if (!run) return fail_no_memory(err);
  run->references = 1;
  RunFiles files = {0};
  bool ok = run_files_find(path, &files, err) && open_hosts(run, &files, err);
  if (ok) {
    run->name = text_duplicate(text_from(name ? name : files.name));
    run->path = text_duplicate(text_from(files.path));
    ok = run->name && run->path ? connection_add_run(call->connection, run, err)
                                : fail_no_memory(err);
  }
  if (ok) result_value(call->context, text_value(text_from(run->name)));
  run_files_free(&files);
  run_release(run);
  return ok;
}

const Function open_function = {
    .name = "xprof_open",
    .signature = "xprof_open(path [, name])",
    .doc = "Opens a file or a run folder, and returns the run's name.",
    .min_arguments = 1,
    .max_arguments = 3,
    .direct_only = true,
    .call = open_run,
};

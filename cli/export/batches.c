#include "export/batches.h"

#include <stdio.h>

#include "base/parallel.h"
#include "source/host_choice.h"
#include "tables/adapter/run.h"

enum {
  // A batch has a host for each core, within these limits, and goes on while it is small.
  FEWEST_HOSTS = 2,
  MOST_LARGE_HOSTS = 8,
  MOST_HOSTS = 32,
  SMALL_BYTES = 8 << 20,
};

// Words the error as xprof_open would.
static bool fail_to_open(Error *err) {
  const size_t length = strlen(err->message);
  (void)snprintf(err->message + length, sizeof err->message - length, " [%s]",
                 error_code_name(err->code));
  return false;
}

bool batches_start(Batches *batches, const char *path, const OpenOptions *options, Error *err) {
  *batches = (Batches){.options = options};
  if (!discover_one(path, &batches->found, err) ||
      !choose_hosts(batches->found.runs.items, options->hosts.items, options->hosts.count, err))
    return fail_to_open(err);
  batches->host_count = batches->found.runs.items->host_count;
  return connect_to_extension(&batches->db, err);
}

static RunFiles take_files(Batches *batches) {
  RunFiles files = *batches->found.runs.items;
  const size_t left = files.host_count - batches->next_host;
  const size_t cores = parallel_width() < MOST_LARGE_HOSTS ? parallel_width() : MOST_LARGE_HOSTS;
  files.hosts += batches->next_host;
  size_t count = 0;
  for (uint64_t bytes = 0; count < left && count < MOST_HOSTS; count++) {
    if (count >= FEWEST_HOSTS && count >= cores && bytes >= SMALL_BYTES) break;
    bytes += files.hosts[count].info.size;
  }
  files.host_count = left - count < FEWEST_HOSTS ? left : count;
  batches->hosts_before = batches->next_host;
  batches->next_host += files.host_count;
  batches->is_split = files.host_count < batches->host_count;
  return files;
}

static bool open_batch(Batches *batches, Run *run, Error *err) {
  run->has_chosen_hosts = batches->is_split || batches->options->hosts.count;
  profile_release(batches->earlier);
  batches->earlier = batches->last;
  profile_retain(batches->last = run->hosts[run->host_count - 1].profile);
  names_free(&batches->runs);
  sqlite3_stmt *name = sql_prepare(batches->db, err, "SELECT xprof_open(?)");
  if (name) sqlite3_bind_pointer(name, 1, run, RUN_POINTER_TYPE, NULL);
  if (name && sql_step(name, err)) names_add(&batches->runs, sql_text(name, 0), err);
  return sql_finish(name, err);
}

// A batch with no readable host cannot be opened. If that is so for all, the run fails.
static bool skip_batch(Batches *batches, const RunFiles *files, const Run *run, Error *err) {
  if (!batches->last && batches->next_host == batches->host_count) {
    *err = run->lost_hosts.items[0].cause;
    return fail_to_open(err);
  }
  for (size_t i = 0; i < files->host_count; i++) {
    batches->unlisted.host = files->hosts[i].name;
    report_add_error(&batches->unlisted, SEVERITY_WARNING, &run->lost_hosts.items[i].cause);
  }
  return !batches->unlisted.failed || fail_no_memory(err);
}

bool batches_next(Batches *batches, Error *err) {
  while (batches->next_host < batches->host_count) {
    const RunFiles files = take_files(batches);
    Run *run = run_from_files(&files, batches->options->salvage, err);
    if (!run) return fail_to_open(err);
    const bool has_hosts = run->host_count;
    const bool ok =
        has_hosts ? open_batch(batches, run, err) : skip_batch(batches, &files, run, err);
    run_release(run);
    if (has_hosts || !ok) return ok;
  }
  return false;
}

void batches_close(Batches *batches) {
  sqlite3_close(batches->db);
  profile_release(batches->last);
  profile_release(batches->earlier);
  names_free(&batches->runs);
  report_free(&batches->unlisted);
  discovery_free(&batches->found);
  *batches = (Batches){0};
}

// SELECT host, path, bytes FROM xprof_discover_hosts('logs/');
#include "source/discover.h"
#include "tables/adapter/table.h"

typedef struct Listing {
  RunFiles run;
  HostFile host;

  Discovery found;
  size_t next;
} Listing;

static void finish(void *state) { discovery_free(&((Listing *)state)->found); }

static bool start(void *state, Host *host, const Filter *filter, Error *err) {
  (void)host;
  Listing *listing = state;
  finish(listing);
  *listing = (Listing){0};
  const char *path = string_in(&listing->found.arena, filter_text(filter, "under"));
  if (!path) return fail_no_memory(err);
  if (!discover_one(path, &listing->found, err)) return false;
  listing->run = listing->found.runs.items[0];
  return true;
}

static bool next(void *state, Error *err) {
  (void)err;
  Listing *listing = state;
  if (listing->next == listing->run.host_count) return false;
  listing->host = listing->run.hosts[listing->next++];
  return true;
}

static const Column columns[] = {
    COLUMN_AS("run", Listing, run.name, "The run's default name."),
    COLUMN_AS("run_path", Listing, run.path, "The run's absolute path, as in `xprof_runs`."),
    COLUMN_AS("host", Listing, host.name, "The host's name."),
    COLUMN_AS("path", Listing, host.path, "The absolute path of its file."),
    COLUMN_AS("bytes", Listing, host.info.size, "The size of that file on disk."),
    COLUMN_AS("modified_unix_ns", Listing, host.info.modified_ns, "When it was last written."),
    ARGUMENT_COLUMN("under", "A file, a folder or a pattern, as for `xprof_open`."),
};

const Table discover_hosts_table = {
    .name = "xprof_discover_hosts",
    .doc =
        "One row per host of the run that `xprof_open` would open, by name: "
        "`xprof_discover_hosts('logs/')`. It opens none.",
    COLUMNS(columns),
    .stream = {sizeof(Listing), start, next, finish},
    .scope = ONCE,
    .typical_rows = 10,
    .opens_files = true,
};

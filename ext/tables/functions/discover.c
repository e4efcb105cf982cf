// SELECT run, hosts, datetime(modified, 'unixepoch') FROM xprof_discover('logs/');
#include "source/discover.h"

#include "tables/adapter/table.h"

typedef struct Listing {
  RunFiles run;
  int64_t hosts;
  uint64_t bytes;
  int64_t modified;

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
  return path ? discover_all(path, &listing->found, err) : fail_no_memory(err);
}

static bool next(void *state, Error *err) {
  (void)err;
  Listing *listing = state;
  if (listing->next == listing->found.runs.count) return false;
  listing->run = listing->found.runs.items[listing->next++];
  listing->hosts = (int64_t)listing->run.host_count;
  listing->modified = listing->run.modified_ns / 1000000000;
  listing->bytes = 0;
  for (size_t i = 0; i < listing->run.host_count; i++)
    listing->bytes += listing->run.hosts[i].info.size;
  return true;
}

static const Column columns[] = {
    COLUMN_AS("run", Listing, run.name, "The run's default name."),
    COLUMN_AS("path", Listing, run.path, "Its absolute path, for `xprof_open`."),
    COLUMN(Listing, hosts, "How many hosts it has."),
    COLUMN(Listing, bytes, "The size of their files on disk."),
    COLUMN(Listing, modified, "When the last of those was written, in Unix seconds."),
    ARGUMENT_COLUMN("under", "The folder to search, at any depth."),
};

const Table discover_table = {
    .name = "xprof_discover",
    .doc =
        "One row per run under a folder, the newest first: `xprof_discover('logs/')`. It opens "
        "none.",
    COLUMNS(columns),
    .stream = {sizeof(Listing), start, next, finish},
    .scope = ONCE,
    .typical_rows = 10,
    .opens_files = true,
};

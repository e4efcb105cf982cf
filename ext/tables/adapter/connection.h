// Which runs a SQLite connection has open. Used by one thread at a time, like the connection.
#pragma once

#include <sqlite3ext.h>

#include "xspace/profile.h"

SQLITE_EXTENSION_INIT3

typedef struct Run Run;

typedef struct Host {
  Run *run;
  char *name;
  char *path;  // NULL for a BLOB.
  size_t index;
  uint64_t bytes;  // Of the file or BLOB, as it came.
  Profile *profile;
  int64_t id_base;  // The id of a plane, line or event is this plus its offset in the file.
  struct RowCache *row_caches;  // The adapter's; freed with row_caches_free.
} Host;

// A host that `salvage` could keep nothing of.
typedef struct LostHost {
  char *name;
  Error cause;
} LostHost;

// Reference counted, so that a cursor outlives xprof_close.
struct Run {
  size_t references;
  char *name;
  char *path;   // NULL for a BLOB.
  Host *hosts;  // At least one, ascending by name and by id_base.
  size_t host_count;
  bool has_chosen_hosts;  // It was opened with the option `hosts`.
  ARRAY(LostHost) lost_hosts;
};

typedef struct Connection {
  sqlite3 *db;
  size_t references;  // One for each module and function registered.
  ARRAY(Run *) runs;
  int64_t next_id_base;
  bool locked;
} Connection;

Connection *connection_new(sqlite3 *db);  // With one reference.
void connection_release(void *connection);

void run_retain(Run *run);
void run_release(Run *run);

// The open run with that name, or NULL.
Run *connection_find_run(const Connection *connection, Text name);

// Gives the run's hosts their ids and takes a reference to it. It replaces a run of its name.
bool connection_add_run(Connection *connection, Run *run, Error *err);
void connection_remove_run(Connection *connection, Run *run);

// The host that an id belongs to, or NULL.
Host *connection_host_of_id(const Connection *connection, int64_t id);

void row_caches_free(struct RowCache *caches);

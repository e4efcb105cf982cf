#include "tables/adapter/connection.h"

Connection *connection_new(sqlite3 *db) {
  Connection *connection = calloc(1, sizeof *connection);
  if (connection) *connection = (Connection){.db = db, .references = 1, .next_id_base = 1};
  return connection;
}

void connection_release(void *connection) {
  Connection *self = connection;
  if (!self || --self->references) return;
  for (size_t i = 0; i < self->runs.count; i++) run_release(self->runs.items[i]);
  array_free(&self->runs);
  free(self);
}

void run_retain(Run *run) { run->references++; }

void run_release(Run *run) {
  if (!run || --run->references) return;
  for (size_t i = 0; i < run->host_count; i++) {
    Host *host = &run->hosts[i];
    row_caches_free(host->row_caches);
    profile_release(host->profile);
    free(host->name);
    free(host->path);
  }
  free(run->hosts);
  for (size_t i = 0; i < run->lost_hosts.count; i++) free(run->lost_hosts.items[i].name);
  array_free(&run->lost_hosts);
  free(run->name);
  free(run->path);
  free(run);
}

Run *connection_find_run(const Connection *connection, Text name) {
  for (size_t i = 0; i < connection->runs.count; i++) {
    if (text_is(name, connection->runs.items[i]->name)) return connection->runs.items[i];
  }
  return NULL;
}

bool connection_add_run(Connection *connection, Run *run, Error *err) {
  if (!array_reserve(&connection->runs, 1)) return fail_no_memory(err);
  Run *replaced = connection_find_run(connection, text_from(run->name));
  if (replaced) connection_remove_run(connection, replaced);

  // Ids are never used again, so one that outlives its run matches nothing.
  for (size_t i = 0; i < run->host_count; i++) {
    run->hosts[i].id_base = connection->next_id_base;
    connection->next_id_base += (int64_t)source_size(run->hosts[i].profile->source) + 1;
  }
  run_retain(run);
  connection->runs.items[connection->runs.count++] = run;
  return true;
}

void connection_remove_run(Connection *connection, Run *run) {
  size_t kept = 0;
  for (size_t i = 0; i < connection->runs.count; i++) {
    Run *other = connection->runs.items[i];
    if (other != run) connection->runs.items[kept++] = other;
  }
  connection->runs.count = kept;
  run_release(run);
}

// Both compare an id with a range of ids, for bsearch.
static int compare_with_host(const void *id, const void *item) {
  const Host *host = item;
  const int64_t wanted = *(const int64_t *)id;
  if (wanted < host->id_base) return -1;
  return (uint64_t)(wanted - host->id_base) > source_size(host->profile->source);
}

static int compare_with_run(const void *id, const void *item) {
  const Run *run = *(Run *const *)item;
  if (compare_with_host(id, &run->hosts[0]) < 0) return -1;
  return compare_with_host(id, &run->hosts[run->host_count - 1]) > 0;
}

Host *connection_host_of_id(const Connection *connection, int64_t id) {
  if (!connection->runs.count) return NULL;
  Run *const *run =
      bsearch(&id, connection->runs.items, connection->runs.count, sizeof(Run *), compare_with_run);
  if (!run) return NULL;
  return bsearch(&id, (*run)->hosts, (*run)->host_count, sizeof(Host), compare_with_host);
}

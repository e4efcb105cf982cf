#include "tables/adapter/reader.h"

#include "base/progress.h"
#include "tables/adapter/value.h"

Reader *reader_new(const Table *table, Connection *connection) {
  Reader *reader = calloc(1, sizeof *reader);
  if (!reader) return NULL;
  reader->filter.table = table;
  reader->filter.connection = connection;
  reader->heap.filter = &reader->filter;
  reader->state = alloc_zeroed(table->stream.state_size, 1);
  if (reader->state) return reader;
  free(reader);
  return NULL;
}

void reader_free(Reader *reader) {
  if (!reader) return;
  const Stream *stream = &reader->filter.table->stream;
  if (stream->finish) stream->finish(reader->state);
  free(reader->state);
  for (size_t i = 0; i < reader->runs.count; i++) run_release(reader->runs.items[i]);
  array_free(&reader->runs);
  array_free(&reader->hosts);
  row_heap_free(&reader->heap);
  buffer_free(&reader->filter.texts);
  buffer_free(&reader->scratch);
  free(reader);
}

static bool retain_runs(Reader *reader) {
  const Connection *connection = reader->filter.connection;
  if (reader->has_runs) return true;
  if (connection->runs.count == 0 && !reader->filter.table->empty_without_runs) {
    return fail(&reader->error, ERROR_USAGE,
                "no profile is open; open one first: SELECT xprof_open('path/to/logs')");
  }
  if (!array_reserve(&reader->runs, connection->runs.count)) return fail_no_memory(&reader->error);
  for (size_t i = 0; i < connection->runs.count; i++) {
    run_retain(connection->runs.items[i]);
    reader->runs.items[reader->runs.count++] = connection->runs.items[i];
  }
  reader->has_runs = true;
  return true;
}

// What the constraints say about where the rows are.
typedef struct Address {
  Text run;
  Text host;
  int64_t id;
} Address;

static Address address_of(const Filter *filter) {
  Address address = {.id = NO_INT};
  for (size_t i = 0; i < filter->count; i++) {
    const Constraint *constraint = &filter->constraints[i];
    const Column *column = constraint->column;
    const Value *value = &constraint->value;
    if (value->type == VALUE_TEXT && column->storage == STORED_RUN) address.run = value->text;
    if (value->type == VALUE_TEXT && column->storage == STORED_HOST) address.host = value->text;
    if (value->type == VALUE_INTEGER && is_equality(constraint) &&
        (column->storage == STORED_OFFSET || column->is_id)) {
      address.id = value->integer;
    }
  }
  return address;
}

// The one host of a run that an id or a host name can mean.
static Host *addressed_host(const Run *run, const Address *address) {
  size_t low = 0;
  for (size_t high = run->host_count; high - low > 1;) {
    const size_t middle = low + (high - low) / 2;
    const Host *host = &run->hosts[middle];
    const bool reached = address->id != NO_INT
                             ? host->id_base < address->id
                             : text_compare(text_from(host->name), address->host) <= 0;
    *(reached ? &low : &high) = middle;
  }
  Host *host = &run->hosts[low];
  if (address->id == NO_INT) return text_is(address->host, host->name) ? host : NULL;
  const uint64_t offset = (uint64_t)(address->id - host->id_base);
  return offset < source_size(host->profile->source) ? host : NULL;
}

static bool select_hosts(Reader *reader) {
  const Address address = address_of(&reader->filter);
  const bool per_run = reader->filter.table->scope == PER_RUN;
  bool ok = true;
  for (size_t i = 0; ok && i < reader->runs.count; i++) {
    const Run *run = reader->runs.items[i];
    if (address.run.data && !text_is(address.run, run->name)) continue;
    if (!per_run && (address.host.data || address.id != NO_INT)) {
      Host *host = addressed_host(run, &address);
      ok = !host || array_push(&reader->hosts, host);
      continue;
    }
    const size_t count = per_run ? 1 : run->host_count;
    for (size_t j = 0; ok && j < count; j++) ok = array_push(&reader->hosts, &run->hosts[j]);
  }
  return ok || fail_no_memory(&reader->error);
}

bool reader_next_in_order(Reader *reader) {
  HostRow first;
  if (!row_heap_take(&reader->heap, &first, &reader->error)) return false;
  reader->filter.host = reader->host = first.host;
  reader->row = first.row;
  return true;
}

static bool start_in_order(Reader *reader) {
  row_heap_free(&reader->heap);
  while (reader->next_host < reader->hosts.count) {
    if (!reader_next_host(reader)) return false;
    for (; reader->row; reader->row = row_walk_next(&reader->walk)) {
      if (!row_heap_add(&reader->heap, reader->host, reader->row, &reader->error)) return false;
    }
  }
  return row_heap_arrange(&reader->heap, &reader->error) && reader_next_in_order(reader);
}

bool reader_start(Reader *reader) {
  const Filter *filter = &reader->filter;
  Error *err = &reader->error;
  reader->row = NULL;
  reader->hosts.count = reader->next_host = 0;
  if (filter->table->opens_files && filter->connection->locked) {
    return fail(err, ERROR_USAGE, "%s reads files, and xprof_lock() has locked this connection",
                filter->table->name);
  }
  if (filter->table->scope == ONCE) {
    if (!array_push(&reader->hosts, NULL)) return fail_no_memory(err);
  } else if (!retain_runs(reader) || !select_hosts(reader)) {
    return false;
  }
  if (filter->matches_nothing) return true;
  return filter->term_count ? start_in_order(reader) : reader_next_host(reader);
}

static bool start_rows(Reader *reader) {
  const Table *table = reader->filter.table;
  const size_t at = reader->next_host - 1;
  if (!row_cache_has(reader->host, table) &&
      !row_cache_fill(reader->hosts.items + at, reader->hosts.count - at, table, &reader->error)) {
    return false;
  }
  if (!row_walk_start(&reader->walk, reader->host, &reader->filter, &reader->error)) return false;
  reader->row = row_walk_next(&reader->walk);
  return true;
}

static bool start_stream(Reader *reader) {
  const Stream *stream = &reader->filter.table->stream;
  progress_report(reader->next_host - 1, reader->hosts.count);
  if (!stream->start(reader->state, reader->host, &reader->filter, &reader->error)) return false;
  reader->row = stream->next(reader->state, &reader->error) ? reader->state : NULL;
  return reader->row || reader->error.code == ERROR_NONE;
}

bool reader_next_host(Reader *reader) {
  while (!reader->row && reader->next_host < reader->hosts.count) {
    reader->filter.host = reader->host = reader->hosts.items[reader->next_host++];
    if (!(reader->filter.table->rows ? start_rows(reader) : start_stream(reader))) return false;
  }
  return true;
}

bool reader_value(Reader *reader, const Column *column, Value *out) {
  if (column->storage == STORED_ARGUMENT) {
    *out = text_value(filter_text(&reader->filter, column->name));
    return true;
  }
  Cell cell = {.scratch = &reader->scratch, .host = reader->host, .err = &reader->error};
  const bool ok = column_read(column, reader->row, &cell);
  *out = cell.value;
  return ok;
}

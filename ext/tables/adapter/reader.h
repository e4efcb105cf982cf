// One pass over a table under a filter: through the runs and hosts that it allows, row by row.
#pragma once

#include "tables/adapter/row_cache.h"
#include "tables/adapter/row_heap.h"

typedef struct Reader {
  Filter filter;
  Error error;
  Host *host;
  void *row;  // NULL at the end.

  ARRAY(Run *) runs;  // Retained from the first pass on, so that a close cannot pull them away.
  bool has_runs;
  ARRAY(Host *) hosts;
  size_t next_host;
  RowWalk walk;
  RowHeap heap;  // Holds the rows to come, if the filter has an order.
  void *state;
  Buffer scratch;
} Reader;

// NULL when out of memory.
Reader *reader_new(const Table *table, Connection *connection);
void reader_free(Reader *reader);

// These return false on failure, which is in `error`.
bool reader_start(Reader *reader);
bool reader_next_host(Reader *reader);
bool reader_next_in_order(Reader *reader);
bool reader_value(Reader *reader, const Column *column, Value *out);

static inline bool reader_next(Reader *reader) {
  const Table *table = reader->filter.table;
  if (reader->filter.term_count) return reader_next_in_order(reader);
  if (table->rows) {
    reader->row = row_walk_next(&reader->walk);
  } else {
    reader->row = table->stream.next(reader->state, &reader->error) ? reader->state : NULL;
  }
  return reader->row || (reader->error.code == ERROR_NONE && reader_next_host(reader));
}

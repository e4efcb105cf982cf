// Keeps joins on streamed tables linear. SQLite builds no automatic index on a virtual table, and
// a stream cannot look up by every column. So when one plan keeps coming back with other values for
// such a column, its rows are copied once and hashed by the values that vary.
#pragma once

#include "tables/adapter/chains.h"
#include "tables/adapter/reader.h"

typedef struct AutoIndex AutoIndex;

typedef struct IndexWalk {
  const AutoIndex *index;  // NULL if the look-up is left to the stream.
  uint32_t row;            // NO_INDEX at the end.
} IndexWalk;

// Notes a look-up in the table's list of indexes, and serves it if one has become worthwhile.
bool auto_index_look_up(AutoIndex **indexes, const char *plan, const Filter *filter,
                        IndexWalk *walk, Error *err);

void index_walk_next(IndexWalk *walk);
Value index_walk_value(const IndexWalk *walk, size_t column);

void auto_indexes_free(AutoIndex **indexes);

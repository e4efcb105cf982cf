// Between rows in C and values in SQLite.
#pragma once

#include "tables/adapter/table.h"

// Sets `cell->value`. Not for an ARGUMENT_COLUMN.
bool column_read(const Column *column, void *row, Cell *cell);

// The same for a column that is not computed. The caller checks `cell->scratch`.
Value column_stored_value(const Column *column, const void *row, const Cell *cell);

// Copies the text, and repairs invalid UTF-8.
void result_text(sqlite3_context *context, Text text);

// The short way for the commonest kinds of column. False for the others.
static inline bool result_plain_column(sqlite3_context *context, const Column *column,
                                       const char *row, const Host *host) {
  const void *member = row + column->offset;
  if (column->storage == STORED_INT64) {
    if (*(const int64_t *)member != NO_INT) sqlite3_result_int64(context, *(const int64_t *)member);
  } else if (column->storage == STORED_DOUBLE) {
    sqlite3_result_double(context, *(const double *)member);  // SQLite makes NaN NULL.
  } else if (column->storage == STORED_TEXT) {
    if (((const Text *)member)->data) result_text(context, *(const Text *)member);
  } else if (column->storage == STORED_RUN || column->storage == STORED_HOST) {
    result_text(context, text_from(column->storage == STORED_RUN ? host->run->name : host->name));
  } else {
    return false;
  }
  return true;
}

// Text is borrowed from `argument`. False when out of memory.
bool value_from_sql(sqlite3_value *argument, Value *out);

bool value_equal(Value a, Value b);

// As SQLite converts for a numeric comparison: an integer if it can, else a real, else unchanged.
Value value_as_number(Value value);

// Values that SQLite may find equal, such as 5, 5.0 and '5', hash alike.
uint64_t value_hash(Value value, uint64_t seed);

// Between rows in C and values in SQLite.
#pragma once

#include "tables/adapter/table.h"

// Sets `cell->value`. Not for an ARGUMENT_COLUMN.
bool column_read(const Column *column, void *row, Cell *cell);

// Text is borrowed from `argument`. False when out of memory.
bool value_from_sql(sqlite3_value *argument, Value *out);

bool value_equal(Value a, Value b);

// As SQLite converts for a numeric comparison: an integer if it can, else a real, else unchanged.
Value value_as_number(Value value);

// Values that SQLite may find equal, such as 5, 5.0 and '5', hash alike.
uint64_t value_hash(Value value, uint64_t seed);

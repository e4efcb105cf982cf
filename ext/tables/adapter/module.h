// Registers a Table as an eponymous virtual table, and a Function as a SQL function.
#pragma once

#include "tables/adapter/table.h"

// Both return an SQLite status.
int table_register(Connection *connection, const Table *table);
int function_register(Connection *connection, const Function *function);

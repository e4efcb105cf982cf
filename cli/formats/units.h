// SQL functions that word a value for people. Each gives NULL for NULL.
//
//   duration(1234.5)     '1.23 ms', from microseconds
//   size(6210111488)     '5.78 GiB', from bytes
//   share(1, 4)          '25%'
//   base_name('a/b.py')  'b.py'
#pragma once

#include "sql.h"

bool units_register(sqlite3 *db, Error *err);

// Copies the rows of one run from a connection, live or stored, into an export.
#pragma once

#include "profiles.h"

typedef struct RunCopy {
  sqlite3 *from;
  const char *from_label;  // For errors that do not name their file; NULL if they do.
  const char *run;
  const char *stage;         // Leads the progress line.
  const OpenOptions *hosts;  // NULL for all that `from` has.
  sqlite3 *to;
  const char *name;
  int64_t id_shift;  // Added to every id, to keep it apart from those of other runs.
  int64_t last_id;   // Raised to the largest id written.
} RunCopy;

bool copy_table(RunCopy *copy, const char *table, Error *err);

// From now on Ctrl-C makes copying fail, so that the transaction is rolled back, and does not end
// the program, which would leave a journal that read-only programs cannot get past.
void copy_stop_on_request(void);

// Uses the extension as any program would: through its file, and SQL.
// Paths name the runs of support/fault_profiles.py, in whose folder the tests run.
#pragma once

#include <sqlite3.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { MAX_QUERIES = 256 };

typedef struct Answer {
  int status;
  size_t rows;
  uint64_t digest;  // Of every value, in order.
  char message[256];
} Answer;

// A connection that may load the extension.
sqlite3 *client_connect_bare(void);

// A connection that has the extension's tables but, being far quicker to make, not its views.
sqlite3 *client_connect(void);

// The same, with the run at `path` open under the name 'run', unless `path` is NULL.
sqlite3 *client_open(const char *path);

// Reads up to `limit` more rows into `answer`, whose status is SQLITE_ROW if there may be others.
void client_read(sqlite3_stmt *statement, size_t limit, Answer *answer);

// Runs statements up to the first that fails. Any thread may call it.
Answer client_ask(sqlite3 *db, const char *sql);

// Whether both succeeded, with the same rows.
bool answers_agree(const Answer *a, const Answer *b);

// Queries that between them read every table and call every function on an open run. Ends in NULL.
const char *const *client_queries(void);

void client_use_threads(const char *count);

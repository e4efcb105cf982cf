// What the fuzzers share: a connection with the extension.
// Each target is one file that defines fuzz_one.
#pragma once

#include "xspace/fields.h"
#include "xspace/writer.h"

void fuzz_one(Text input);

// Opens the bytes as a run, and reads every row of each query that `list` selects. Aborts on an
// error that bad input should not cause.
void fuzz_profile(Text bytes, const char *list);

// For `list`: the tables or views that take no argument and meet a condition on their name.
#define SELECT_ALL_OF(kind, condition)                                             \
  "SELECT DISTINCT 'SELECT * FROM ' || name FROM xprof_schema WHERE kind = '" kind \
  "'"                                                                              \
  " AND signature IS NULL AND name <> 'xprof_schema' AND (" condition ")"

// As put_message, but frees `message`.
void move_message(Buffer *out, uint32_t tag, Buffer *message);

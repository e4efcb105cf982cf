// How a file declares a virtual table or a SQL function. The adapter does the rest: planning,
// going through runs and hosts, key look-ups, errors and interrupts.
//
// The build registers every definition that starts a line with `const Table` or `const Function`.
// The `doc` strings are the reference manual.
//
//   static const Column columns[] = {
//       RUN_COLUMN,
//       HOST_COLUMN,
//       COLUMN(Kernel, name, "The kernel's name."),
//       COLUMN_AS("grid_x", Kernel, grid[0], "Blocks along x."),
//   };
//
//   static bool rows(Profile *profile, Rows *out, Error *err) {
//     const Kernels *kernels = kernels_of(profile, err);
//     if (kernels) *out = ROWS_OF(kernels->list);
//     return kernels;
//   }
//
//   const Table kernels_table = {
//       .name = "xprof_fact_kernels", .doc = "One row per ...", COLUMNS(columns), .rows = rows};
#pragma once

#include "base/buffer.h"
#include "base/number.h"
#include "tables/adapter/connection.h"
#include "xspace/programs.h"

typedef enum ValueType {
  VALUE_NULL,  // As a column's type: any.
  VALUE_INTEGER,
  VALUE_REAL,
  VALUE_TEXT,
  VALUE_BLOB,
} ValueType;

typedef struct Value {
  ValueType type;
  union {
    int64_t integer;
    double real;
    Text text;  // Also a blob's bytes. Invalid UTF-8 in text is repaired on the way out.
  };
} Value;

// NO_INT, NO_REAL and NO_TEXT become NULL.
static inline Value integer_value(int64_t integer) {
  return (Value){.type = integer == NO_INT ? VALUE_NULL : VALUE_INTEGER, .integer = integer};
}
static inline Value real_value(double real) {
  return (Value){.type = isnan(real) ? VALUE_NULL : VALUE_REAL, .real = real};
}
static inline Value text_value(Text text) {
  return (Value){.type = text.data ? VALUE_TEXT : VALUE_NULL, .text = text};
}

// The id of the plane, line or event at this offset of the host's file; NULL for 0.
static inline Value id_value(const Host *host, uint64_t offset) {
  return integer_value(offset ? host->id_base + (int64_t)offset : NO_INT);
}

// Where a computed column puts its value.
typedef struct Cell {
  Value value;      // NULL until set.
  Buffer *scratch;  // Empty on entry; `value` may point into it. The adapter checks `failed`.
  const Host *host;
  Error *err;
} Cell;

// How a column's value is held in its row.
typedef enum Storage {
  STORED_INT64,   // NO_INT is NULL.
  STORED_UINT64,  // Keeps its bits.
  STORED_INT32,
  STORED_INDEX,  // uint32_t; NO_INDEX is NULL.
  STORED_BOOL,
  STORED_DOUBLE,   // NaN is NULL.
  STORED_TEXT,     // NO_TEXT is NULL.
  STORED_STRING,   // A C string, or NULL.
  STORED_PROGRAM,  // ProgramId
  STORED_OFFSET,   // uint64_t, shown as an id of the connection; 0 is NULL.
  STORED_COMPUTED,
  STORED_RUN,
  STORED_HOST,
  STORED_ARGUMENT,
} Storage;

// Which constraints a streamed table acts on, and how far they narrow it. When a join keeps
// looking up by a column that is PUSH_NONE or PUSH_FINE, the adapter indexes the rows itself.
typedef enum Pushdown {
  PUSH_NONE,
  PUSH_COARSE,  // Equality, leaving many rows: a plane, a line.
  PUSH_FINE,    // Equality, leaving some rows: a name.
  PUSH_KEY,     // Equality, leaving a few rows at most: an id.
  PUSH_RANGE,   // Any comparison, on an integer.
} Pushdown;

typedef struct Column {
  const char *name;
  const char *doc;
  Storage storage;
  size_t offset;
  ValueType type;                          // Of a computed column.
  bool (*compute)(void *row, Cell *cell);  // Called only when a query reads the column.
  Pushdown pushdown;
  bool is_position;  // It numbers the host's `rows` from 0, so a look-up needs no index.
  bool is_id;        // A computed column that gives id_value, as an ID_COLUMN does.
} Column;

// clang-format off
#define STORAGE_OF(member) _Generic((member), \
    int64_t: STORED_INT64, uint64_t: STORED_UINT64, int32_t: STORED_INT32, uint32_t: STORED_INDEX, \
    bool: STORED_BOOL, double: STORED_DOUBLE, Text: STORED_TEXT, ProgramId: STORED_PROGRAM, \
    const char *: STORED_STRING, char *: STORED_STRING)

// In each, `.pushdown = ...` may follow the doc string.
#define COLUMN_AS(column, Row, member, ...) {.name = (column), \
    .storage = STORAGE_OF(((Row *)0)->member), .offset = offsetof(Row, member), .doc = __VA_ARGS__}
#define COLUMN(Row, member, ...) COLUMN_AS(#member, Row, member, __VA_ARGS__)
#define ID_COLUMN(column, Row, member, ...) \
    {.name = (column), .storage = STORED_OFFSET, .offset = offsetof(Row, member), .doc = __VA_ARGS__}
#define COMPUTED_COLUMN(column, value_type, function, ...) {.name = (column), \
    .storage = STORED_COMPUTED, .type = (value_type), .compute = (function), .doc = __VA_ARGS__}
// A required text argument of a table-valued function. It is hidden, so list it last.
#define ARGUMENT_COLUMN(column, text) {.name = (column), .storage = STORED_ARGUMENT, .doc = (text)}
#define RUN_COLUMN {.name = "run", .storage = STORED_RUN, .doc = "The run's name."}
#define HOST_COLUMN {.name = "host", .storage = STORED_HOST, .doc = "The host's name."}
// clang-format on

#define COLUMNS(array) .columns = (array), .column_count = COUNT_OF(array)

// An array of structs that lives as long as the profile.
typedef struct Rows {
  const void *items;
  size_t count;
  size_t stride;
} Rows;

#define ROWS_OF(array) ((Rows){(array).items, (array).count, sizeof *(array).items})

// The constraints on a streamed table. They are hints: SQLite checks every row again, so a table
// may yield more rows than they allow, but never fewer.
typedef struct Filter Filter;

// Both ends count. It is empty if low > high.
typedef struct Range {
  int64_t low;
  int64_t high;
} Range;

// The value that a text column or an argument must equal, or NO_TEXT. It stays valid until the
// next `start`.
Text filter_text(const Filter *filter, const char *column);

// The bounds on an integer column; all integers if there are none.
Range filter_range(const Filter *filter, const char *column);

// Whether an ID_COLUMN must equal something, and its offset in this host's file if so.
bool filter_offset(const Filter *filter, const char *column, uint64_t *offset);

// Whether the query reads the column at all.
bool filter_uses(const Filter *filter, const char *column);

Connection *filter_connection(const Filter *filter);

// Rows that are made one at a time. The state is the row: columns are its members.
typedef struct Stream {
  size_t state_size;  // Zeroed when a cursor opens.
  // Called for each host, and again for each look-up of a join, so it resets first. The filter,
  // the host and `err` outlive the pass; `err` is the same in every call.
  bool (*start)(void *state, Host *host, const Filter *filter, Error *err);
  // Moves to the first or next row. False at the end, and on failure, which sets `err->code`.
  bool (*next)(void *state, Error *err);
  // Frees what the state owns. May be NULL.
  void (*finish)(void *state);
  // A short cut that is tried before `next`, and spares setting up for interrupts. May be NULL.
  bool (*next_at_hand)(void *state);
} Stream;

typedef enum Scope {
  PER_HOST,
  PER_RUN,  // `start` gets the run's first host.
  ONCE,     // `start` gets no host, and the table works with no run open.
} Scope;

typedef struct Table {
  const char *name;
  const char *doc;  // The first sentence says what a row is.
  const Column *columns;
  size_t column_count;

  // One of these two. `rows` is called for all hosts in parallel, and the adapter then serves
  // equality on any stored columns from a hash index.
  bool (*rows)(Profile *profile, Rows *out, Error *err);
  Stream stream;

  Scope scope;
  double typical_rows;      // For the planner, if a stream is much smaller than the events.
  bool gives_order;         // With `rows`: the adapter serves ORDER BY on stored columns.
  bool empty_without_runs;  // Else reading fails, showing how to open a run.
  bool opens_files;         // DIRECTONLY, and refused after xprof_lock().
} Table;

typedef struct Call {
  Connection *connection;
  sqlite3_context *context;
  int count;
  sqlite3_value **arguments;
} Call;

typedef struct Function {
  const char *name;
  const char *signature;  // For the reference: "xprof_close(name)".
  const char *doc;
  int min_arguments;
  int max_arguments;
  bool direct_only;  // For one that takes a path or changes the connection; else INNOCUOUS.
  bool (*call)(const Call *call, Error *err);
} Function;

// Sets the result of a function; it copies text and repairs invalid UTF-8.
void result_value(sqlite3_context *context, Value value);

// The type that a column is declared with: "INTEGER", "REAL", "TEXT", "BLOB" or "".
const char *column_type_name(const Column *column);

// Everything that the build found, each list ending in NULL.
extern const Table *const all_tables[];
extern const Function *const all_functions[];

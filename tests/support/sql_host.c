// The process in which the SQL tests run: `sql-host DATABASE [EXTENSION]`. See database.py.
//
// Both directions carry items: a kind, a decimal length, a newline and that many bytes. A request
// is its parameters and then a query. The answer has, for each statement, a start, the column names
// and the values row by row, and ends with "done" or an error.
#include <sqlite3.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
  ITEM_NULL = 'n',
  ITEM_INTEGER = 'i',
  ITEM_FLOAT = 'f',
  ITEM_TEXT = 't',
  ITEM_BLOB = 'b',
  ITEM_QUERY = 'q',
  ITEM_START = 's',
  ITEM_COLUMN = 'c',
  ITEM_DONE = 'd',
  ITEM_ERROR = 'e',
};

enum { MAX_ITEMS = 64 };

typedef struct Item {
  char kind;
  size_t size;
  char *bytes;  // Followed by a NUL.
} Item;

static bool receive_item(Item *item) {
  char header[32];
  if (!fgets(header, sizeof header, stdin)) return false;
  item->kind = header[0];
  item->size = strtoull(header + 1, NULL, 10);
  item->bytes = calloc(item->size + 1, 1);
  if (!item->bytes || fread(item->bytes, 1, item->size, stdin) != item->size) abort();
  return true;
}

static void send_item(char kind, const void *bytes, size_t size) {
  printf("%c%zu\n", kind, size);
  if (size && fwrite(bytes, 1, size, stdout) != size) abort();
}

static void send_string(char kind, const char *string) { send_item(kind, string, strlen(string)); }

static void send_value(sqlite3_stmt *statement, int column) {
  const int type = sqlite3_column_type(statement, column);
  if (type == SQLITE_FLOAT) {
    char digits[32];
    (void)snprintf(digits, sizeof digits, "%.17g", sqlite3_column_double(statement, column));
    send_string(ITEM_FLOAT, digits);
    return;
  }
  static const char kinds[] = {[SQLITE_INTEGER] = ITEM_INTEGER,
                               [SQLITE_TEXT] = ITEM_TEXT,
                               [SQLITE_BLOB] = ITEM_BLOB,
                               [SQLITE_NULL] = ITEM_NULL};
  const void *bytes = sqlite3_column_blob(statement, column);
  send_item(kinds[type], bytes, (size_t)sqlite3_column_bytes(statement, column));
}

static int bind_item(sqlite3_stmt *statement, int index, const Item *item) {
  switch (item->kind) {
    case ITEM_INTEGER:
      return sqlite3_bind_int64(statement, index, strtoll(item->bytes, NULL, 10));
    case ITEM_FLOAT:
      return sqlite3_bind_double(statement, index, strtod(item->bytes, NULL));
    case ITEM_TEXT:
      return sqlite3_bind_text(statement, index, item->bytes, (int)item->size, SQLITE_STATIC);
    case ITEM_BLOB:
      return sqlite3_bind_blob64(statement, index, item->bytes, item->size, SQLITE_STATIC);
    default:
      return sqlite3_bind_null(statement, index);
  }
}

// Takes the statement's parameters from the front of `*parameters`, then sends its result.
static int run_statement(sqlite3_stmt *statement, const Item **parameters) {
  for (int i = 1; i <= sqlite3_bind_parameter_count(statement); i++) {
    if ((*parameters)->kind == ITEM_QUERY) break;
    const int status = bind_item(statement, i, (*parameters)++);
    if (status != SQLITE_OK) return status;
  }
  const int columns = sqlite3_column_count(statement);
  send_string(ITEM_START, "");
  for (int i = 0; i < columns; i++) send_string(ITEM_COLUMN, sqlite3_column_name(statement, i));
  int status;
  while ((status = sqlite3_step(statement)) == SQLITE_ROW)
    for (int i = 0; i < columns; i++) send_value(statement, i);
  return status == SQLITE_DONE ? SQLITE_OK : status;
}

static void answer(sqlite3 *db, const char *sql, const Item *parameters) {
  int status = SQLITE_OK;
  while (status == SQLITE_OK && *sql) {
    sqlite3_stmt *statement = NULL;
    status = sqlite3_prepare_v2(db, sql, -1, &statement, &sql);
    if (statement) status = run_statement(statement, &parameters);
    if (status != SQLITE_OK) send_string(ITEM_ERROR, sqlite3_errmsg(db));
    sqlite3_finalize(statement);
  }
  if (status == SQLITE_OK) send_string(ITEM_DONE, "");
  if (fflush(stdout) != 0) abort();
}

static void serve(sqlite3 *db) {
  Item items[MAX_ITEMS];
  size_t count = 0;
  while (count < MAX_ITEMS && receive_item(&items[count])) {
    const Item *last = &items[count++];
    if (last->kind != ITEM_QUERY) continue;
    answer(db, last->bytes, items);
    while (count) free(items[--count].bytes);
  }
  while (count) free(items[--count].bytes);
}

int main(int argc, char **argv) {
  sqlite3 *db = NULL;
  char *message = NULL;
  if (argc < 2 || sqlite3_open(argv[1], &db) != SQLITE_OK ||
      sqlite3_enable_load_extension(db, 1) != SQLITE_OK ||
      (argc > 2 && sqlite3_load_extension(db, argv[2], NULL, &message) != SQLITE_OK)) {
    (void)fprintf(stderr, "sql-host: %s\n", message ? message : sqlite3_errmsg(db));
    sqlite3_free(message);
    sqlite3_close(db);
    return EXIT_FAILURE;
  }
  serve(db);
  return sqlite3_close(db) == SQLITE_OK ? EXIT_SUCCESS : EXIT_FAILURE;
}

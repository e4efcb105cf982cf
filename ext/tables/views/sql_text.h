// As much of SQL's syntax as it takes to find names, comments and the end of a statement.
#pragma once

#include "base/buffer.h"

typedef enum SqlTokenKind { SQL_WORD, SQL_QUOTED, SQL_COMMENT, SQL_SYMBOL } SqlTokenKind;

typedef struct SqlToken {
  SqlTokenKind kind;
  Text text;  // Without its quotes or comment marks.
} SqlToken;

// Takes the next token off `rest`. False when only white space is left.
bool sql_next_token(Text *rest, SqlToken *token);

// Whether two names are the same to SQLite, which ignores the case of ASCII letters.
bool sql_same_name(Text a, Text b);

// Each adds its argument in quotes, so that nothing in it is read as SQL.
void sql_add_name(Buffer *sql, Text name);
void sql_add_string(Buffer *sql, Text string);

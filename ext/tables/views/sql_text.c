#include "tables/views/sql_text.h"

static bool is_space(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }

static char to_lower(char c) { return (char)(c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c); }

static bool is_in_word(char c) {
  return (to_lower(c) >= 'a' && to_lower(c) <= 'z') || (c >= '0' && c <= '9') || c == '_' ||
         (unsigned char)c >= 0x80;
}

// Takes `open`, a body and `close` off `rest`. A body that is not closed runs to the end.
static Text take_enclosed(Text *rest, const char *open, const char *close) {
  const Text after_open = text_skip(*rest, strlen(open));
  const Text body = text_head(after_open, text_find(after_open, close));
  *rest = text_skip(after_open, body.size + strlen(close));
  return body;
}

bool sql_next_token(Text *rest, SqlToken *token) {
  while (rest->size && is_space(rest->data[0])) *rest = text_skip(*rest, 1);
  if (!rest->size) return false;

  const char first = rest->data[0];
  if (first == '\'' || first == '"' || first == '`') {
    // A doubled quote reads as two tokens in a row, which end where the one would.
    const char quote[] = {first, '\0'};
    *token = (SqlToken){SQL_QUOTED, take_enclosed(rest, quote, quote)};
  } else if (first == '[') {
    *token = (SqlToken){SQL_QUOTED, take_enclosed(rest, "[", "]")};
  } else if (text_starts_with(*rest, "--")) {
    *token = (SqlToken){SQL_COMMENT, take_enclosed(rest, "--", "\n")};
  } else if (text_starts_with(*rest, "/*")) {
    *token = (SqlToken){SQL_COMMENT, take_enclosed(rest, "/*", "*/")};
  } else {
    size_t size = 0;
    while (size < rest->size && is_in_word(rest->data[size])) size++;
    *token = (SqlToken){size ? SQL_WORD : SQL_SYMBOL, text_head(*rest, size ? size : 1)};
    *rest = text_skip(*rest, token->text.size);
  }
  return true;
}

bool sql_same_name(Text a, Text b) {
  if (a.size != b.size) return false;
  for (size_t i = 0; i < a.size; i++)
    if (to_lower(a.data[i]) != to_lower(b.data[i])) return false;
  return true;
}

static void add_quoted(Buffer *sql, Text text, char quote) {
  buffer_add_char(sql, quote);
  for (size_t i = 0; i < text.size; i++) {
    if (text.data[i] == quote) buffer_add_char(sql, quote);
    buffer_add_char(sql, text.data[i]);
  }
  buffer_add_char(sql, quote);
}

void sql_add_name(Buffer *sql, Text name) { add_quoted(sql, name, '"'); }

void sql_add_string(Buffer *sql, Text string) { add_quoted(sql, string, '\''); }

#include "tables/views/catalog.h"

#include "tables/views/sql_text.h"

#define VIEW_START "CREATE TEMP VIEW "

// The run of comment lines that ends where `line` starts.
static Text comment_above(const char *file, const char *line) {
  const char *start = line;
  while (start > file) {
    const char *above = start - 1;
    while (above > file && above[-1] != '\n') above--;
    if (strncmp(above, "--", 2) != 0) break;
    start = above;
  }
  return (Text){start, (size_t)(line - start)};
}

static bool add_views_of(const SqlFile *file, Views *views, Error *err) {
  const char *end = file->text + strlen(file->text);
  for (const char *at = file->text; (at = strstr(at, VIEW_START VIEW_PREFIX)); at++) {
    if (at > file->text && at[-1] != '\n') continue;
    Text rest = text_skip((Text){at, (size_t)(end - at)}, strlen(VIEW_START));
    SqlToken name;
    if (!sql_next_token(&rest, &name)) continue;
    const Text alias = text_skip(name.text, strlen(VIEW_PREFIX));
    const View view = {
        .path = file->path,
        .name = name.text,
        .alias = text_starts_with(alias, "_") ? NO_TEXT : alias,
        .comment = comment_above(file->text, at),
        .rest = rest,
    };
    if (!array_push(views, view)) return fail_no_memory(err);
  }
  return true;
}

bool views_list(Views *views, Error *err) {
  for (const SqlFile *file = sql_files; file->path; file++)
    if (!add_views_of(file, views, err)) return false;
  return true;
}

const View *views_find(const Views *views, Text name) {
  for (size_t i = 0; name.size && i < views->count; i++) {
    const View *view = &views->items[i];
    if (sql_same_name(view->name, name) || sql_same_name(view->alias, name)) return view;
  }
  return NULL;
}

static bool is_symbol(SqlToken token, char symbol) {
  return token.kind == SQL_SYMBOL && token.text.data[0] == symbol;
}

Text view_definition(const View *view) {
  SqlToken token;
  for (Text rest = view->rest; sql_next_token(&rest, &token);)
    if (is_symbol(token, ';'))
      return text_head(view->rest, (size_t)(token.text.data - view->rest.data));
  return view->rest;
}

bool view_next_column(Text *rest, ViewColumn *column) {
  SqlToken token;
  if (!sql_next_token(rest, &token) || !(is_symbol(token, '(') || is_symbol(token, ',')))
    return false;
  *column = (ViewColumn){0};
  while (sql_next_token(rest, &token)) {
    if (token.kind != SQL_COMMENT) {
      column->name = token.text;
      return true;
    }
    if (!column->comment.data) column->comment.data = token.text.data - strlen("--");
    column->comment.size = (size_t)(token.text.data + token.text.size - column->comment.data);
  }
  return false;
}

bool view_has_column(const View *view, const char *name) {
  ViewColumn column;
  for (Text rest = view->rest; view_next_column(&rest, &column);)
    if (sql_same_name(column.name, text_from(name))) return true;
  return false;
}

void comment_to_text(Buffer *out, Text comment) {
  SqlToken line;
  for (bool first = true; sql_next_token(&comment, &line); first = false) {
    if (!first) buffer_add_char(out, '\n');
    buffer_add(out, text_skip(line.text, text_starts_with(line.text, " ")));
  }
}

// The views of sql/, which the build embeds, and the comments that document them.
//
// A view starts with `CREATE TEMP VIEW xprof_NAME(` at the start of a line. The comment lines
// right above it describe it, and those above a column describe the column. `xprof__NAME`, with
// two underscores, is private: it has no alias and is left out of the reference.
#pragma once

#include "base/array.h"
#include "base/buffer.h"

#define VIEW_PREFIX "xprof_"

typedef struct SqlFile {
  const char *path;  // Such as "sql/tools/hlo_stats.sql".
  const char *text;
} SqlFile;

extern const SqlFile sql_files[];  // Ends with a NULL path.

// Its texts are static.
typedef struct View {
  const char *path;
  Text name;     // With the prefix.
  Text alias;    // Without it; NO_TEXT for a private view.
  Text comment;  // For comment_to_text.
  Text rest;     // From the list of columns to the end of the file.
} View;

typedef ARRAY(View) Views;

// Every view, in the order of the files. The caller frees the array.
bool views_list(Views *views, Error *err);

// By name or alias, or NULL.
const View *views_find(const Views *views, Text name);

// What follows the name in the CREATE statement, without the semicolon.
Text view_definition(const View *view);

typedef struct ViewColumn {
  Text name;
  Text comment;  // For comment_to_text.
} ViewColumn;

// Takes the next column off `rest`, which starts as a view's.
//   ViewColumn column;
//   for (Text rest = view->rest; view_next_column(&rest, &column);) ...
bool view_next_column(Text *rest, ViewColumn *column);

bool view_has_column(const View *view, const char *name);

// Adds comment lines without their dashes, keeping line breaks and indentation.
void comment_to_text(Buffer *out, Text comment);

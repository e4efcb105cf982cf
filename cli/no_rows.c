// Says why a view is empty, from the diagnostics of the open runs.
#include "command.h"
#include "relation.h"

enum { MOST_DIAGNOSTICS = 3 };

// A diagnostic bears on a view whose name has one of the words; with no words, on every view.
static const struct {
  const char *code;
  const char *words;
} causes[] = {
    {"no_steps", "step,overview,input_pipeline,pod_,straggler,_diff"},
    {"no_memory_events", "memory_profile,memory_peak,memory_holder,memory_timeline,alloc"},
    {"missing_hlo", "hlo,memory_viewer,graph,gemm,scope,source,collective,roofline"},
    {"command_buffers", "hlo,gemm,scope,source,roofline"},
    {"truncated", NULL},
    {"corrupt", NULL},
    {"no_device_events", NULL},
    {"no_ops", NULL},
    {"recorder_error", NULL},
};

static bool bears_on(const char *words, Text view) {
  for (Text rest = text_from(words), word; text_split(&rest, ',', &word);)
    for (Text tail = view; tail.size; tail = text_skip(tail, 1))
      if (text_equal(text_head(tail, word.size), word)) return true;
  return !words;
}

static size_t print_diagnostics(Database *database, const char *code) {
  Error err = {0};  // The view was read; trouble with its explanation is no failure.
  sqlite3_stmt *rows =
      sql_prepare(database->db, &err,
                  "SELECT DISTINCT message, advice FROM xprof_diagnostics WHERE code = %Q LIMIT %d",
                  code, MOST_DIAGNOSTICS);
  size_t count = 0;
  for (; rows && sql_step(rows, &err); count++) {
    Error diagnostic;
    error_set(&diagnostic, ERROR_NONE, "%s: %s", code, sql_string(rows, 0));
    error_advise(&diagnostic, "%s", sql_string(rows, 1));
    print_error(&diagnostic);
  }
  sqlite3_finalize(rows);
  return count;
}

static void print_causes(Database *database, Text view) {
  for (size_t i = 0; i < COUNT_OF(causes); i++)
    if (bears_on(causes[i].words, view) && print_diagnostics(database, causes[i].code)) return;
}

// The sentence of a view's comment that starts with "Empty", if it has one.
static void add_when_empty(Buffer *out, const char *view) {
  Relation relation;
  if (!relation_find(text_from(view), &relation)) return;
  Buffer comment = {0};
  comment_to_text(&comment, relation.view.comment);
  for (size_t i = 0; i < comment.size; i++)
    if (comment.data[i] == '\n') comment.data[i] = ' ';
  const Text start = text_skip(buffer_text(&comment), text_find(buffer_text(&comment), "Empty "));
  const size_t end = text_find(start, ". ");
  if (start.size) buffer_add_string(out, ". ");
  buffer_add(out, end == NOT_FOUND ? start : text_head(start, end + 1));
  buffer_free(&comment);
}

void explain_no_rows(Database *database, const char *view) {
  Buffer when_empty = {0};
  add_when_empty(&when_empty, view);
  print_note("%s has no rows%s", view, buffer_text(&when_empty).data);
  buffer_free(&when_empty);
  print_causes(database, text_from(view));
}

void explain_no_rows_of_query(Database *database, const char *sql) {
  print_note("no rows");
  Relation relation;
  if (database->runs.count && relation_next_in(&(Text){sql, strlen(sql)}, &relation))
    print_causes(database, relation.name);
}

#include "view.h"

#include "formats/xprof.h"
#include "selection.h"

enum { ROWS_ON_A_TERMINAL = 30 };

typedef struct ViewQuery {
  Invocation *call;
  const char *name;  // As users know it.
  Relation relation;
  RowStyle style;
  Buffer sql;
} ViewQuery;

static bool is_document(const RowStyle *style) {
  return style->format == FORMAT_XPROF || style->format == FORMAT_XPROF_CSV;
}

// XProf's JSON for TOOL is column `json` of the view TOOL_json.
static bool find_relation(ViewQuery *query, Error *err) {
  char name[LONGEST_SUGGESTION];
  const bool wants_json = is_document(&query->style);
  (void)snprintf(name, sizeof name, "%s%s", query->name, wants_json ? "_json" : "");
  if (relation_find(text_from(name), &query->relation)) return true;
  if (!wants_json) return fail(err, ERROR_USAGE, "there is no view called %s", name);
  error_set(err, ERROR_USAGE, "%s is not one of XProf's tools, so it has no XProf format",
            query->name);
  error_advise(err, "Use --format json or --format csv.");
  return false;
}

// A table such as xprof_discover takes the path as its argument.
static bool takes_path(const Relation *relation) {
  return relation->table && relation->table->opens_files;
}

static bool open_runs(ViewQuery *query, Error *err) {
  Invocation *call = query->call;
  const Relation *relation = &query->relation;
  const bool needs_path =
      !relation->table || relation->table->scope != ONCE || takes_path(relation);
  const size_t count = call->arguments.operands.count;
  if (needs_path && (!count || (takes_path(relation) && count > 1))) {
    error_set(err, ERROR_USAGE, "%s needs %s path", query->name, count ? "exactly one" : "a");
    error_advise(err, "For example: xprof-sql %s logs/", query->name);
    return false;
  }
  OpenOptions options = {.choice = ALL_RUNS};
  bool ok = open_options_read(&options, &call->arguments, err);
  if (relation_column(relation, TEXT_OF("host")).data) options.hosts.count = 0;
  ok = ok && database_open(&call->database, call->arguments.operands.items,
                           takes_path(relation) ? 0 : count, &options, err);
  array_free(&options.hosts);
  return ok;
}

static bool write_select(ViewQuery *query, Error *err) {
  const Arguments *arguments = &query->call->arguments;
  Buffer *sql = &query->sql;
  buffer_add_string(sql, "SELECT ");
  if (is_document(&query->style))
    buffer_add_string(sql, "run, json");
  else if (!add_selected_columns(sql, &query->relation, arguments, err))
    return false;
  buffer_printf(sql, " FROM %.*s", TEXT_ARGS(query->relation.name));
  if (takes_path(&query->relation) && arguments->operands.count)
    sql_add(sql, "(%Q)", arguments->operands.items[0]);
  return add_conditions(sql, &query->relation, arguments, any_view_command.options, err) &&
         (!sql->failed || fail_no_memory(err));
}

static bool explain_empty_result(ViewQuery *query, Error *err) {
  Invocation *call = query->call;
  bool is_explained = false;
  if (takes_path(&query->relation)) {
    print_note("%s has no rows", query->name);
    return true;
  }
  if (!check_column_options(&call->database, &query->relation, &call->arguments, &is_explained,
                            err))
    return false;
  if (is_explained) return true;
  if (option_given(&call->arguments, "where"))
    print_note("no row of %s passes --where", query->name);
  else
    explain_no_rows(&call->database, query->name);
  return true;
}

static bool print_view(ViewQuery *query, Error *err) {
  Invocation *call = query->call;
  RowStyle *style = &query->style;
  const bool is_preview = style->format == FORMAT_TABLE && call->out.terminal_width &&
                          !option_given(&call->arguments, "limit");
  if (is_preview) style->limit = ROWS_ON_A_TERMINAL;
  style->keeps_all_columns = option_given(&call->arguments, "columns");
  style->is_prose = relation_column(&query->relation, TEXT_OF("advice")).data;
  if (!style->keeps_all_columns) style->main_columns = relation_main_columns(&query->relation);

  const char *order = option_value(&call->arguments, "order-by");
  if (order) buffer_printf(&query->sql, " ORDER BY %s\n", order);
  // Knowing the limit, SQLite sorts less. One row more tells whether any are left out.
  if (style->limit != NO_LIMIT) sql_add(&query->sql, " LIMIT %lld", (long long)style->limit + 1);
  if (query->sql.failed) return fail_no_memory(err);

  RowCount count = {0};
  sqlite3_stmt *rows = database_prepare(&call->database, err, "%s", query->sql.data);
  if (rows) print_rows(rows, style, &call->out, &count, err);
  if (!sql_finish(rows, err)) return false;
  if (is_preview && count.has_more)
    print_note("the first %d rows; --limit N prints more, or all", ROWS_ON_A_TERMINAL);
  return count.printed || count.has_more || explain_empty_result(query, err);
}

// Keeps each run's first document: of several, such as one per module, that is XProf's default.
// One query serves all runs, as not every view gets quicker when it is asked for one.
static bool read_documents(ViewQuery *query, Buffer *documents, size_t *found, Error *err) {
  const Names *runs = &query->call->database.runs;
  sqlite3_stmt *rows = database_prepare(&query->call->database, err, "%s", query->sql.data);
  while (rows && *found < runs->count && sql_step(rows, err)) {
    for (size_t i = 0; i < runs->count; i++) {
      if (documents[i].size || !text_is(sql_text(rows, 0), runs->items[i])) continue;
      buffer_add(&documents[i], sql_text(rows, 1));
      *found += documents[i].size || documents[i].failed;
    }
  }
  return sql_finish(rows, err);
}

static bool print_documents(ViewQuery *query, Error *err) {
  Invocation *call = query->call;
  static const char *const for_rows[] = {"limit", "columns", "order-by"};
  for (size_t i = 0; i < COUNT_OF(for_rows); i++)
    if (option_given(&call->arguments, for_rows[i]))
      return fail(err, ERROR_USAGE, "XProf's formats are whole documents, and take no --%s",
                  for_rows[i]);

  const size_t count = call->database.runs.count;
  Buffer *documents = alloc_zeroed(count, sizeof *documents);
  if (!documents) return fail_no_memory(err);
  size_t found = 0;
  bool ok = read_documents(query, documents, &found, err);
  for (size_t i = 0; i < count; i++) {
    if (documents[i].failed) ok = fail_no_memory(err);
    ok = ok &&
         (!documents[i].size || print_xprof_document(call->database.db, buffer_text(&documents[i]),
                                                     &query->style, &call->out, err));
    buffer_free(&documents[i]);
  }
  free(documents);
  return ok && (found || (explain_empty_result(query, err) &&
                          fail(err, ERROR_USAGE, "there is no %s to print", query->name)));
}

bool run_view(Invocation *call, const char *view, Error *err) {
  ViewQuery query = {.call = call, .name = view};
  const bool ok =
      row_style_read(&query.style, &call->arguments, &call->out, err) &&
      find_relation(&query, err) && write_select(&query, err) && open_runs(&query, err) &&
      (is_document(&query.style) ? print_documents(&query, err) : print_view(&query, err));
  buffer_free(&query.sql);
  return ok;
}

static bool run(Invocation *call, Error *err) { return run_view(call, call->name, err); }

const Command any_view_command = {
    .usage = "PATH...",
    .options = OPTIONS(VIEW_OPTIONS),
    .takes_column_options = true,
    .run = run,
};

#include "selection.h"

#include "messages.h"

enum { LISTED_VALUES = 8 };

static bool fail_no_column(const Relation *relation, Text name, const Option *options, Error *err) {
  Suggestion suggestion = {.typed = name};
  for (const Option *option = options; option && option->name; option++)
    suggestion_offer(&suggestion, text_from(option->name));
  offer_columns(&suggestion, relation);
  error_set(err, ERROR_USAGE, "%.*s has no %s%.*s", TEXT_ARGS(relation_short_name(relation)),
            options ? "option or column --" : "column ", TEXT_ARGS(name));
  if (!suggestion_advise(&suggestion, options ? "--" : "", err))
    error_advise(err, "`xprof-sql %.*s --help` lists them.",
                 TEXT_ARGS(relation_short_name(relation)));
  return false;
}

static Text trimmed(Text text) {
  while (text_starts_with(text, " ")) text = text_skip(text, 1);
  while (text_ends_with(text, " ")) text.size--;
  return text;
}

bool add_selected_columns(Buffer *sql, const Relation *relation, const Arguments *arguments,
                          Error *err) {
  Text names = text_from(option_value(arguments, "columns"));
  if (!names.size || text_is(names, "all")) {
    buffer_add_char(sql, '*');
    return true;
  }
  const char *comma = "";
  for (Text name; text_split(&names, ',', &name); comma = ", ") {
    const Text column = relation_column(relation, trimmed(name));
    if (!column.data) return fail_no_column(relation, trimmed(name), NULL, err);
    buffer_printf(sql, "%s\"%.*s\"", comma, TEXT_ARGS(column));
  }
  return true;
}

// --host filters rows where there is such a column, and else chooses which files to open.
static bool is_column_option(const Relation *relation, const Setting *setting) {
  return !setting->is_declared ||
         (setting_is(setting, TEXT_OF("host")) && relation_column(relation, setting->name).data);
}

// --module also works on a view that knows its modules only by their programs' ids.
static Text column_of(const Relation *relation, const Setting *setting) {
  const Text column = relation_column(relation, setting->name);
  if (column.data || !setting_is(setting, TEXT_OF("module"))) return column;
  return relation_column(relation, TEXT_OF("program_id"));
}

// A module goes by its name, by its program's id, or by both as in XProf: "jit_step(7)".
static void add_module_match(Buffer *sql, const char *value, bool has_names) {
  const Text text = text_from(value);
  const size_t open = text_ends_with(text, ")") ? text_find_last_char(text, '(') : NOT_FOUND;
  const Text id = open == NOT_FOUND ? text : text_skip(text_head(text, text.size - 1), open + 1);
  if (text_to_uint(id, &(uint64_t){0}))
    sql_add(sql, "program_id = '%.*s'", TEXT_ARGS(id));
  else if (has_names)
    sql_add(sql, "module = %Q", value);
  else
    sql_add(sql,
            "(run, program_id) IN (SELECT run, program_id FROM xprof_op_stats WHERE module = %Q)",
            value);
}

// A view's column has no type to convert to, so a value is tried as all that it could be.
static void add_match(Buffer *sql, const Relation *relation, const Setting *setting) {
  const Text column = column_of(relation, setting);
  const Text value = text_from(setting->value);
  if (setting_is(setting, TEXT_OF("module")) &&
      relation_column(relation, TEXT_OF("program_id")).data) {
    add_module_match(sql, setting->value, text_is(column, "module"));
    return;
  }
  const bool is_name =
      text_is(column, "run") || text_is(column, "host") || text_is(column, "program_id");
  int64_t integer = text_is(value, "true");
  double real = 0;
  sql_add(sql, "\"%.*w\" ", TEXT_ARGS(column));
  if (!is_name && (integer || text_is(value, "false") || text_to_int(value, &integer)))
    sql_add(sql, "IN (%Q, %lld)", setting->value, (long long)integer);
  else if (!is_name && text_to_real(value, &real) && isfinite(real))
    sql_add(sql, "IN (%Q, CAST(%Q AS REAL))", setting->value, setting->value);
  else
    sql_add(sql, "= %Q", setting->value);
}

// Adds one condition for all settings of the same name, when it reaches the first of them.
static void add_condition(Buffer *sql, const Relation *relation, const Arguments *arguments,
                          size_t index) {
  const Setting *settings = arguments->settings.items;
  for (size_t i = 0; i < index; i++)
    if (setting_is(&settings[i], settings[index].name)) return;
  for (size_t i = index; i < arguments->settings.count; i++) {
    if (!setting_is(&settings[i], settings[index].name)) continue;
    buffer_add_string(sql, i == index ? " AND (" : " OR ");
    add_match(sql, relation, &settings[i]);
  }
  buffer_add_char(sql, ')');
}

bool add_conditions(Buffer *sql, const Relation *relation, const Arguments *arguments,
                    const Option *options, Error *err) {
  buffer_add_string(sql, " WHERE 1");
  for (size_t i = 0; i < arguments->settings.count; i++) {
    const Setting *setting = &arguments->settings.items[i];
    if (setting_is(setting, TEXT_OF("where"))) buffer_printf(sql, " AND (%s\n)", setting->value);
    if (!is_column_option(relation, setting)) continue;
    if (!column_of(relation, setting).data)
      return fail_no_column(relation, setting->name, options, err);
    add_condition(sql, relation, arguments, i);
  }
  return true;
}

// Sets `miss` if the column has values and the setting's is not among them.
static bool find_miss(Database *database, const Relation *relation, const Setting *setting,
                      Error *miss, Error *err) {
  const Text column = column_of(relation, setting);
  Buffer match = {0};
  add_match(&match, relation, setting);
  sqlite3_stmt *values = database_prepare(
      database, err, "SELECT \"%.*w\", max(%s) FROM %.*s GROUP BY 1 HAVING \"%.*w\" NOTNULL",
      TEXT_ARGS(column), buffer_text(&match).data, TEXT_ARGS(relation->name), TEXT_ARGS(column));
  buffer_free(&match);

  Buffer list = {0};
  Suggestion suggestion = {.typed = text_from(setting->value)};
  bool is_found = false;
  for (size_t count = 0; values && !is_found && sql_step(values, err); count++) {
    is_found = sqlite3_column_int(values, 1);
    suggestion_offer(&suggestion, sql_text(values, 0));
    if (count < LISTED_VALUES)
      buffer_printf(&list, "%s%.*s", count ? ", " : "", TEXT_ARGS(sql_text(values, 0)));
    if (count == LISTED_VALUES) buffer_add_string(&list, ", ...");
  }
  if (!is_found && list.size) {
    error_set(miss, ERROR_USAGE, "no row has %.*s '%s'; there are: %s", TEXT_ARGS(setting->name),
              setting->value, list.data);
    suggestion_advise(&suggestion, "", miss);
  }
  buffer_free(&list);
  return sql_finish(values, err);
}

bool check_column_options(Database *database, const Relation *relation, const Arguments *arguments,
                          bool *is_explained, Error *err) {
  for (size_t i = 0; i < arguments->settings.count; i++) {
    const Setting *setting = &arguments->settings.items[i];
    if (!is_column_option(relation, setting)) continue;
    Error miss = {0};
    if (!find_miss(database, relation, setting, &miss, err)) return false;
    if (!miss.code) continue;
    if (setting_is(setting, TEXT_OF("run")) || setting_is(setting, TEXT_OF("host")) ||
        setting_is(setting, TEXT_OF("module"))) {
      *err = miss;
      return false;
    }
    print_error(&miss);
    *is_explained = true;
  }
  return true;
}

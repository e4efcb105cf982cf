#include "tables/adapter/plan.h"

#include "tables/adapter/value.h"

// Strict bounds are passed as inclusive ones; SQLite checks each row again.
static bool comparison_of(unsigned char op, Comparison *out) {
  switch (op) {
    case SQLITE_INDEX_CONSTRAINT_EQ:
      *out = COMPARE_EQUAL;
      return true;
    case SQLITE_INDEX_CONSTRAINT_IS:
      *out = COMPARE_IS;
      return true;
    case SQLITE_INDEX_CONSTRAINT_GT:
    case SQLITE_INDEX_CONSTRAINT_GE:
      *out = COMPARE_AT_LEAST;
      return true;
    case SQLITE_INDEX_CONSTRAINT_LT:
    case SQLITE_INDEX_CONSTRAINT_LE:
      *out = COMPARE_AT_MOST;
      return true;
    default:
      return false;
  }
}

static double typical_rows(const Table *table) {
  if (table->typical_rows > 0) return table->typical_rows;
  if (table->scope != PER_HOST) return 10;
  return table->rows ? 1e4 : 1e6;
}

// The share of the rows that a constraint is expected to leave.
static double selectivity(const Table *table, const Constraint *constraint) {
  const Column *column = constraint->column;
  if (column->storage == STORED_RUN || column->storage == STORED_HOST) return 0.5;
  if (!is_equality(constraint)) return 0.25;
  if (table->rows) return 0.01;
  static const double by_pushdown[] = {
      [PUSH_NONE] = 0.5, [PUSH_COARSE] = 0.05, [PUSH_FINE] = 0.002,
      [PUSH_KEY] = 1e-7, [PUSH_RANGE] = 0.001,
  };
  return by_pushdown[column->pushdown];
}

// Whether the constraint is one that a cursor can act on, now or in another join order.
static bool describe(const Table *table, sqlite3_index_info *info, int at, Constraint *out) {
  const struct sqlite3_index_constraint *offered = &info->aConstraint[at];
  if (offered->iColumn < 0 || !comparison_of(offered->op, &out->comparison)) return false;
  out->column = &table->columns[offered->iColumn];
  if (!is_equality(out)) return out->column->pushdown == PUSH_RANGE;
  const char *collation = sqlite3_vtab_collation(info, at);
  return !collation || sqlite3_stricmp(collation, "BINARY") == 0;
}

static bool can_give_order(const Table *table, const sqlite3_index_info *info) {
  bool can = table->gives_order && info->nOrderBy > 0 && info->nOrderBy <= MAX_ORDER_TERMS;
  for (int i = 0; can && i < info->nOrderBy; i++) {
    const int column = info->aOrderBy[i].iColumn;
    can = column >= 0 && !table->columns[column].compute;
  }
  return can;
}

int plan_choose(const Table *table, sqlite3_index_info *info) {
  sqlite3_str *plan = sqlite3_str_new(NULL);
  sqlite3_str_appendf(plan, "%llx", info->colUsed);
  double rows = typical_rows(table);
  int taken = 0;
  bool awaits_argument = false;
  for (int i = 0; i < info->nConstraint && taken < MAX_CONSTRAINTS; i++) {
    Constraint constraint;
    if (!describe(table, info, i, &constraint)) continue;
    const bool is_argument = constraint.column->storage == STORED_ARGUMENT;
    if (!info->aConstraint[i].usable) {
      awaits_argument |= is_argument;
      continue;
    }
    sqlite3_str_appendf(plan, ",%d%c", info->aConstraint[i].iColumn, constraint.comparison);
    info->aConstraintUsage[i].argvIndex = ++taken;
    info->aConstraintUsage[i].omit = is_argument;
    rows *= selectivity(table, &constraint);
  }
  info->orderByConsumed = can_give_order(table, info);
  for (int i = 0; info->orderByConsumed && i < info->nOrderBy; i++) {
    sqlite3_str_appendf(plan, ";%d%c", info->aOrderBy[i].iColumn,
                        info->aOrderBy[i].desc ? '-' : '+');
  }
  info->idxStr = sqlite3_str_finish(plan);
  info->needToFreeIdxStr = true;
  info->estimatedRows = rows < 1 ? 1 : (sqlite3_int64)rows;
  // Among equal estimates, the plan that uses more constraints wins.
  info->estimatedCost = (rows < 1 ? 1 : rows) * (1 + 1.0 / (1 + taken));
  if (!info->idxStr) return SQLITE_NOMEM;
  return awaits_argument ? SQLITE_CONSTRAINT : SQLITE_OK;
}

static bool has_text(const Value *value) {
  return value->type == VALUE_TEXT || value->type == VALUE_BLOB;
}

// SQLite's values end with xFilter, so their text is copied, each with a terminating NUL.
static bool keep_texts(Filter *filter) {
  buffer_clear(&filter->texts);
  for (size_t i = 0; i < filter->count; i++) {
    if (!has_text(&filter->constraints[i].value)) continue;
    buffer_add(&filter->texts, filter->constraints[i].value.text);
    buffer_add_char(&filter->texts, '\0');
  }
  const char *next = filter->texts.data;
  for (size_t i = 0; !filter->texts.failed && i < filter->count; i++) {
    Value *value = &filter->constraints[i].value;
    if (!has_text(value)) continue;
    value->text.data = next;
    next += value->text.size + 1;
  }
  return !filter->texts.failed;
}

static bool check_arguments(const Filter *filter, Error *err) {
  for (size_t i = 0; i < filter->table->column_count; i++) {
    const Column *column = &filter->table->columns[i];
    if (column->storage != STORED_ARGUMENT || filter_text(filter, column->name).data) continue;
    const char *table = filter->table->name;
    return fail(err, ERROR_USAGE, "%s needs its %s as text: SELECT * FROM %s('...')", table,
                column->name, table);
  }
  return true;
}

bool plan_apply(Filter *filter, const char *plan, int count, sqlite3_value **values, Error *err) {
  char *rest = NULL;
  filter->columns_used = strtoull(plan, &rest, 16);
  filter->count = 0;
  filter->matches_nothing = false;
  for (int i = 0; i < count; i++, rest++) {
    Constraint *constraint = &filter->constraints[filter->count++];
    constraint->column = &filter->table->columns[strtoul(rest + 1, &rest, 10)];
    constraint->comparison = (Comparison)*rest;
    if (!value_from_sql(values[i], &constraint->value)) return fail_no_memory(err);
    filter->matches_nothing |=
        constraint->value.type == VALUE_NULL && constraint->comparison != COMPARE_IS;
  }
  for (filter->term_count = 0; *rest == ';'; rest++) {
    OrderTerm *term = &filter->terms[filter->term_count++];
    term->column = &filter->table->columns[strtoul(rest + 1, &rest, 10)];
    term->descending = *rest == '-';
  }
  if (!keep_texts(filter)) return fail_no_memory(err);
  return filter->table->scope != ONCE || check_arguments(filter, err);
}

static const Constraint *next_on(const Filter *filter, const char *column, size_t *at) {
  while (*at < filter->count) {
    const Constraint *constraint = &filter->constraints[(*at)++];
    if (strcmp(constraint->column->name, column) == 0) return constraint;
  }
  return NULL;
}

Text filter_text(const Filter *filter, const char *column) {
  size_t at = 0;
  for (const Constraint *constraint; (constraint = next_on(filter, column, &at));) {
    if (constraint->value.type == VALUE_TEXT) return constraint->value.text;
  }
  return NO_TEXT;
}

Range filter_range(const Filter *filter, const char *column) {
  Range range = {INT64_MIN, INT64_MAX};
  size_t at = 0;
  for (const Constraint *constraint; (constraint = next_on(filter, column, &at));) {
    const Value value = value_as_number(constraint->value);
    if (value.type != VALUE_INTEGER && value.type != VALUE_REAL) continue;
    const bool exact = value.type == VALUE_INTEGER;
    if (constraint->comparison != COMPARE_AT_MOST) {
      range.low = max_int(range.low, exact ? value.integer : saturate_to_int(ceil(value.real)));
    }
    if (constraint->comparison != COMPARE_AT_LEAST) {
      range.high = min_int(range.high, exact ? value.integer : saturate_to_int(floor(value.real)));
    }
  }
  return range;
}

bool filter_offset(const Filter *filter, const char *column, uint64_t *offset) {
  const Range range = filter_range(filter, column);
  if (range.low < range.high) return false;
  const bool inside = range.low == range.high && range.low > filter->host->id_base;
  *offset = inside ? (uint64_t)(range.low - filter->host->id_base) : UINT64_MAX;
  return true;
}

bool filter_uses(const Filter *filter, const char *column) {
  for (size_t i = 0; i < filter->table->column_count; i++) {
    if (strcmp(filter->table->columns[i].name, column) == 0) return filter_uses_column(filter, i);
  }
  return false;
}

Connection *filter_connection(const Filter *filter) { return filter->connection; }

#include "relation.h"

#include "tables/views/sql_text.h"

static Text without_prefix(Text name) {
  return text_starts_with_any_case(name, VIEW_PREFIX) ? text_skip(name, strlen(VIEW_PREFIX)) : name;
}

// Out of memory, the list is only shorter; what follows will fail and say so.
static Views all_views(void) {
  Views views = {0};
  Error ignored;
  (void)views_list(&views, &ignored);
  return views;
}

bool table_find(Text name, Relation *relation) {
  for (const Table *const *table = all_tables; *table; table++) {
    *relation = (Relation){.name = text_from((*table)->name), .table = *table};
    if (same_when_folded(without_prefix(relation->name), without_prefix(name))) return true;
  }
  return false;
}

bool relation_find(Text name, Relation *relation) {
  *relation = (Relation){0};
  Views views = all_views();
  for (size_t i = 0; !relation->name.data && i < views.count; i++)
    if (same_when_folded(without_prefix(views.items[i].name), without_prefix(name)))
      *relation = (Relation){.name = views.items[i].name, .view = views.items[i]};
  array_free(&views);
  return relation->name.data || table_find(name, relation);
}

bool relation_next_in(Text *sql, Relation *relation) {
  SqlToken token;
  for (bool names_table = false; sql_next_token(sql, &token);) {
    if (names_table && relation_find(token.text, relation)) return true;
    names_table =
        sql_same_name(token.text, TEXT_OF("from")) || sql_same_name(token.text, TEXT_OF("join"));
  }
  return false;
}

bool relation_next_column(const Relation *relation, ColumnWalk *column) {
  const Table *table = relation->table;
  if (table) {
    if (column->index == table->column_count) return false;
    const Column *next = &table->columns[column->index++];
    column->name = text_from(next->name);
    column->doc = text_from(next->doc);
    return next->storage != STORED_ARGUMENT;  // Those come last.
  }
  if (!column->index++) column->rest = relation->view.rest;
  ViewColumn next;
  if (!view_next_column(&column->rest, &next)) return false;
  column->name = next.name;
  column->doc = next.comment;
  return true;
}

Text relation_column(const Relation *relation, Text name) {
  for (ColumnWalk column = {0}; relation_next_column(relation, &column);)
    if (same_when_folded(column.name, name)) return column.name;
  return NO_TEXT;
}

void offer_relations(Suggestion *suggestion) {
  Views views = all_views();
  for (size_t i = 0; i < views.count; i++) suggestion_offer(suggestion, views.items[i].alias);
  array_free(&views);
  for (const Table *const *table = all_tables; *table; table++)
    suggestion_offer(suggestion, without_prefix(text_from((*table)->name)));
}

void offer_columns(Suggestion *suggestion, const Relation *relation) {
  for (ColumnWalk column = {0}; relation_next_column(relation, &column);)
    suggestion_offer(suggestion, column.name);
}

static void advise_on_table(Text name, bool is_export, Error *err) {
  Suggestion suggestion = {.typed = without_prefix(name)};
  offer_relations(&suggestion);
  Relation relation;
  if (is_export && relation_find(name, &relation))
    error_advise(err, "The export does not hold it. Export the profile again, with --events.");
  else if (relation_find(text_from(suggestion.best), &relation))
    error_advise(err, "Did you mean %.*s?", TEXT_ARGS(relation_short_name(&relation)));
  else
    error_advise(err, "`xprof-sql views` lists the views and tables.");
}

static void advise_on_column(Text name, Text sql, Error *err) {
  Suggestion suggestion = {.typed = name};
  for (Relation relation; relation_next_in(&sql, &relation);) {
    offer_columns(&suggestion, &relation);
    error_advise(err, "`xprof-sql %.*s --help` lists the columns.",
                 TEXT_ARGS(relation_short_name(&relation)));
  }
  if (!text_is(name, suggestion.best)) suggestion_advise(&suggestion, "", err);
}

void advise_on_unknown_name(const char *sql, bool is_export, Error *err) {
  const Text message = text_from(err->message);
  const Text name = text_after_last(text_after_last(message, ": "), ".");
  if (text_starts_with(message, "no such table: ")) advise_on_table(name, is_export, err);
  if (text_starts_with(message, "no such column: ")) advise_on_column(name, text_from(sql), err);
}

// The tables and views of this build, by the names that users type.
#pragma once

#include "suggest.h"
#include "tables/adapter/table.h"
#include "tables/views/catalog.h"

typedef struct Relation {
  Text name;           // With its prefix.
  const Table *table;  // NULL for a view.
  View view;
} Relation;

// With or without the prefix, in any case, and with '-' for '_'. A view goes before a table.
bool relation_find(Text name, Relation *relation);

// Only a table.
bool table_find(Text name, Relation *relation);

// Finds the next one that follows a FROM or a JOIN, and takes the SQL up to there off `sql`.
bool relation_next_in(Text *sql, Relation *relation);

// The name to show: a view's alias, or a table's full name.
static inline Text relation_short_name(const Relation *relation) {
  return relation->view.alias.data ? relation->view.alias : relation->name;
}

typedef struct ColumnWalk {
  size_t index;
  Text rest;
  Text name;
  Text doc;  // A view's is still a comment.
} ColumnWalk;

//   for (ColumnWalk column = {0}; relation_next_column(relation, &column);) ...
bool relation_next_column(const Relation *relation, ColumnWalk *column);

// The column's own spelling, or NO_TEXT.
Text relation_column(const Relation *relation, Text name);

// The columns that a narrow table keeps, as "a,b,c". NULL to keep them from the left.
const char *relation_main_columns(const Relation *relation);

void offer_relations(Suggestion *suggestion);
void offer_columns(Suggestion *suggestion, const Relation *relation);

// Adds advice to SQLite's "no such table" and "no such column" about `sql`.
void advise_on_unknown_name(const char *sql, bool is_export, Error *err);

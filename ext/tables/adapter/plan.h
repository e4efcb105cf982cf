// Query plans: xBestIndex writes one as text, and xFilter reads it back with the values.
//
// A plan is the mask of the columns used, in hex, then ",COLUMN OP" for each argument of xFilter:
// "600,9>,4=" in EXPLAIN QUERY PLAN reads columns 9 and 10, with a lower bound on 9 and 4 fixed.
// If the table gives the order, its terms follow: ";0+;7-" is column 0 up, then column 7 down.
#pragma once

#include "tables/adapter/table.h"

typedef enum Comparison {
  COMPARE_EQUAL = '=',
  COMPARE_IS = '~',  // Equal, where NULL is NULL.
  COMPARE_AT_LEAST = '>',
  COMPARE_AT_MOST = '<',
} Comparison;

typedef struct Constraint {
  const Column *column;
  Comparison comparison;
  Value value;
} Constraint;

typedef struct OrderTerm {
  const Column *column;
  bool descending;
} OrderTerm;

enum { MAX_CONSTRAINTS = 16, MAX_ORDER_TERMS = 8 };

struct Filter {
  const Table *table;
  Connection *connection;
  const Host *host;  // The one being read.
  uint64_t columns_used;
  Constraint constraints[MAX_CONSTRAINTS];
  size_t count;
  OrderTerm terms[MAX_ORDER_TERMS];
  size_t term_count;
  bool matches_nothing;
  Buffer texts;  // Holds the text of the values.
};

static inline bool is_equality(const Constraint *constraint) {
  return constraint->comparison == COMPARE_EQUAL || constraint->comparison == COMPARE_IS;
}

static inline bool filter_uses_column(const Filter *filter, size_t column) {
  return filter->columns_used >> (column < 63 ? column : 63) & 1;
}

int plan_choose(const Table *table, sqlite3_index_info *info);

// Fills the constraints of a filter whose table and connection are set.
bool plan_apply(Filter *filter, const char *plan, int count, sqlite3_value **values, Error *err);

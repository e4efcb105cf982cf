#include "tables/adapter/auto_index.h"

#include "tables/adapter/value.h"

// Copying costs about as much as this many passes that skip most rows in C.
enum { LOOK_UPS_BEFORE_INDEXING = 24, MAX_COLUMNS = 64 };

struct AutoIndex {
  AutoIndex *next;
  const char *plan;  // Its address tells one place in one statement from another.
  Filter first;      // The first look-up. Its values are kept in `arena`.
  size_t run_count;
  int64_t next_id_base;
  uint32_t varying;  // Bit i: constraint i has had more than one value.
  size_t look_ups;
  bool superseded;  // Cursors may still be walking it, so it stays in the list.

  ARRAY(Value) values;  // `width` for each row.
  size_t width;
  uint8_t positions[MAX_COLUMNS];  // By column, within a row.
  Arena arena;
  Chains chains;
};

static bool keep_value(Arena *arena, Value *value) {
  return (value->type != VALUE_TEXT && value->type != VALUE_BLOB) ||
         arena_keep(arena, &value->text);
}

// The equalities that cost the stream a pass each; none if another one leads it to a few rows.
static uint32_t unserved_constraints(const Filter *filter) {
  uint32_t unserved = 0;
  for (size_t i = 0; i < filter->count; i++) {
    const Column *column = filter->constraints[i].column;
    if (!is_equality(&filter->constraints[i])) continue;
    if (column->pushdown == PUSH_KEY || column->storage == STORED_ARGUMENT) return 0;
    if (column->storage == STORED_RUN || column->storage == STORED_HOST) continue;
    if (column->pushdown != PUSH_COARSE) unserved |= 1U << i;
  }
  return unserved;
}

static bool is_for(const AutoIndex *index, const char *plan, const Filter *filter) {
  bool same = !index->superseded && index->plan == plan && index->first.count == filter->count &&
              index->first.columns_used == filter->columns_used &&
              index->run_count == filter->connection->runs.count &&
              index->next_id_base == filter->connection->next_id_base;
  for (size_t i = 0; same && i < filter->count; i++) {
    same = index->first.constraints[i].column == filter->constraints[i].column &&
           index->first.constraints[i].comparison == filter->constraints[i].comparison;
  }
  return same;
}

static AutoIndex *add_index(AutoIndex **indexes, const char *plan, const Filter *filter) {
  AutoIndex *index = malloc(sizeof *index);
  if (!index) return NULL;
  *index = (AutoIndex){.next = *indexes,
                       .plan = plan,
                       .first = *filter,
                       .run_count = filter->connection->runs.count,
                       .next_id_base = filter->connection->next_id_base};
  *indexes = index;
  for (size_t i = 0; i < filter->count; i++) {
    index->superseded |= !keep_value(&index->arena, &index->first.constraints[i].value);
  }
  return index->superseded ? NULL : index;
}

static uint32_t changed_constraints(const AutoIndex *index, const Filter *filter) {
  uint32_t changed = 0;
  for (size_t i = 0; i < filter->count; i++) {
    if (!value_equal(index->first.constraints[i].value, filter->constraints[i].value)) {
      changed |= 1U << i;
    }
  }
  return changed;
}

static bool is_key(const AutoIndex *index, size_t constraint) {
  return index->varying >> constraint & 1 && is_equality(&index->first.constraints[constraint]);
}

static bool copy_row(AutoIndex *index, Reader *reader, uint64_t *hash) {
  const Table *table = index->first.table;
  for (size_t i = 0; i < table->column_count; i++) {
    Value value;
    if (!filter_uses_column(&index->first, i)) continue;
    if (!reader_value(reader, &table->columns[i], &value)) return false;
    if (!keep_value(&index->arena, &value) || !array_push(&index->values, value)) {
      return fail_no_memory(&reader->error);
    }
  }
  *hash = 0;
  for (size_t i = 0; i < index->first.count; i++) {
    Value key;
    if (!is_key(index, i)) continue;
    if (!reader_value(reader, index->first.constraints[i].column, &key)) return false;
    *hash = value_hash(key, *hash);
  }
  return true;
}

static bool build(AutoIndex *index, Error *err) {
  const Filter *first = &index->first;
  Reader *reader = reader_new(first->table, first->connection);
  if (!reader) return fail_no_memory(err);
  reader->filter.columns_used = first->columns_used;
  for (size_t i = 0; i < first->count; i++) {
    if (index->varying >> i & 1) continue;
    reader->filter.constraints[reader->filter.count++] = first->constraints[i];
  }
  for (size_t i = 0; i < first->table->column_count; i++) {
    if (filter_uses_column(first, i)) index->positions[i] = (uint8_t)index->width++;
  }

  ARRAY(uint64_t) hashes = {0};
  bool ok = reader_start(reader);
  for (uint64_t hash = 0; ok && reader->row;) {
    ok = copy_row(index, reader, &hash) &&
         (array_push(&hashes, hash) || fail_no_memory(&reader->error)) && reader_next(reader);
  }
  if (!ok) {
    *err = reader->error;
    array_free(&hashes);
  }
  ok = ok && (chains_build(&index->chains, hashes.items, hashes.count) || fail_no_memory(err));
  reader_free(reader);
  index->superseded = !ok;
  return ok;
}

bool auto_index_look_up(AutoIndex **indexes, const char *plan, const Filter *filter,
                        IndexWalk *walk, Error *err) {
  walk->index = NULL;
  const uint32_t unserved = unserved_constraints(filter);
  if (!unserved || filter->matches_nothing || filter->table->column_count > MAX_COLUMNS)
    return true;

  AutoIndex *index = *indexes;
  while (index && !is_for(index, plan, filter)) index = index->next;
  const uint32_t varying = index ? index->varying | changed_constraints(index, filter) : 0;
  if (index && index->chains.next && varying != index->varying) {
    index->superseded = true;  // Its rows were chosen by a value that has now changed.
    index = NULL;
  }
  if (!index) index = add_index(indexes, plan, filter);
  if (!index) return fail_no_memory(err);
  index->varying = varying;

  if (++index->look_ups < LOOK_UPS_BEFORE_INDEXING || !(varying & unserved)) return true;
  if (!index->chains.next && !build(index, err)) return false;
  uint64_t hash = 0;
  for (size_t i = 0; i < filter->count; i++) {
    if (is_key(index, i)) hash = value_hash(filter->constraints[i].value, hash);
  }
  *walk = (IndexWalk){index, chains_first(&index->chains, hash)};
  return true;
}

void index_walk_next(IndexWalk *walk) { walk->row = walk->index->chains.next[walk->row]; }

Value index_walk_value(const IndexWalk *walk, size_t column) {
  const AutoIndex *index = walk->index;
  if (!filter_uses_column(&index->first, column)) return (Value){0};
  return index->values.items[walk->row * index->width + index->positions[column]];
}

void auto_indexes_free(AutoIndex **indexes) {
  while (*indexes) {
    AutoIndex *index = *indexes;
    *indexes = index->next;
    array_free(&index->values);
    arena_free(&index->arena);
    chains_free(&index->chains);
    free(index);
  }
}

#include "tables/adapter/row_cache.h"

#include "base/interrupt.h"
#include "base/progress.h"
#include "tables/adapter/chains.h"
#include "tables/adapter/value.h"

typedef struct RowIndex {
  struct RowIndex *next;
  const Column *columns[MAX_CONSTRAINTS];
  size_t uses;  // One use is served by a plain pass, which costs less than building.
  Chains chains;
} RowIndex;

typedef struct RowCache {
  struct RowCache *next;
  const Table *table;
  Rows rows;
  RowIndex *indexes;
} RowCache;

static RowCache *cache_of(const Host *host, const Table *table) {
  RowCache *cache = host->row_caches;
  while (cache && cache->table != table) cache = cache->next;
  return cache;
}

bool row_cache_has(const Host *host, const Table *table) { return cache_of(host, table); }

typedef struct Fill {
  Host *const *hosts;
  const Table *table;
} Fill;

static bool fill_host(void *context, size_t index, Error *err) {
  const Fill *fill = context;
  Host *host = fill->hosts[index];
  if (cache_of(host, fill->table)) return true;
  Rows rows = {0};
  if (!fill->table->rows(host->profile, &rows, err)) return false;
  RowCache *cache = malloc(sizeof *cache);
  if (!cache) return fail_no_memory(err);
  *cache = (RowCache){.next = host->row_caches, .table = fill->table, .rows = rows};
  host->row_caches = cache;
  return true;
}

bool row_cache_fill(Host *const *hosts, size_t count, const Table *table, Error *err) {
  Fill fill = {hosts, table};
  return parallel_for_hosts(count, fill_host, &fill, err);
}

static bool hash_rows(const RowIndex *index, Rows rows, uint64_t *hashes, Cell *cell) {
  for (size_t row = 0; row < rows.count; row++) {
    if (row % 1024 == 0 && !interrupt_check(cell->err)) return false;
    for (size_t i = 0; i < MAX_CONSTRAINTS && index->columns[i]; i++) {
      if (!column_read(index->columns[i], (char *)rows.items + row * rows.stride, cell)) {
        return false;
      }
      hashes[row] = value_hash(cell->value, hashes[row]);
    }
  }
  return true;
}

static bool build_index(RowIndex *index, Rows rows, const Host *host, Error *err) {
  uint64_t *hashes = alloc_zeroed(rows.count, sizeof *hashes);
  if (!hashes) return fail_no_memory(err);
  Buffer scratch = {0};
  Cell cell = {.scratch = &scratch, .host = host, .err = err};
  const bool ok = hash_rows(index, rows, hashes, &cell);
  buffer_free(&scratch);
  if (!ok) free(hashes);
  return ok && (chains_build(&index->chains, hashes, rows.count) || fail_no_memory(err));
}

static RowIndex *index_on(RowCache *cache, const RowIndex *wanted) {
  for (RowIndex *index = cache->indexes; index; index = index->next) {
    if (memcmp(index->columns, wanted->columns, sizeof index->columns) == 0) return index;
  }
  RowIndex *index = malloc(sizeof *index);
  if (!index) return NULL;
  *index = *wanted;
  index->next = cache->indexes;
  return cache->indexes = index;
}

static void walk_to_position(RowWalk *walk, Value position) {
  position = value_as_number(position);
  const bool exists =
      position.type == VALUE_INTEGER && (uint64_t)position.integer < walk->rows.count;
  walk->next = exists ? (size_t)position.integer : 0;
  walk->rows.count = walk->next + exists;
}

bool row_walk_start(RowWalk *walk, Host *host, const Filter *filter, Error *err) {
  RowCache *cache = cache_of(host, filter->table);
  *walk = (RowWalk){.rows = cache->rows};

  RowIndex wanted = {0};
  size_t key_count = 0;
  uint64_t hash = 0;
  for (size_t i = 0; i < filter->count; i++) {
    const Constraint *constraint = &filter->constraints[i];
    const Storage storage = constraint->column->storage;
    if (!is_equality(constraint) || storage == STORED_RUN || storage == STORED_HOST) continue;
    if (constraint->column->is_position) {
      walk_to_position(walk, constraint->value);
      return true;
    }
    wanted.columns[key_count++] = constraint->column;
    hash = value_hash(constraint->value, hash);
  }
  if (key_count == 0) return true;

  RowIndex *index = index_on(cache, &wanted);
  if (!index) return fail_no_memory(err);
  if (++index->uses == 1) return true;
  if (!index->chains.next && !build_index(index, cache->rows, host, err)) return false;
  walk->chain = index->chains.next;
  walk->next = chains_first(&index->chains, hash);
  return true;
}

void row_caches_free(RowCache *caches) {
  while (caches) {
    RowCache *cache = caches;
    caches = cache->next;
    while (cache->indexes) {
      RowIndex *index = cache->indexes;
      cache->indexes = index->next;
      chains_free(&index->chains);
      free(index);
    }
    free(cache);
  }
}

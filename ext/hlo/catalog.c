#include "hlo/catalog.h"

#include "base/parallel.h"
#include "xspace/fact.h"

// One distinct proto of the process. It leaves the pool with the last profile that holds it.
typedef struct Shared {
  struct Shared *next;
  size_t references;
  uint64_t hash;
  Text bytes;
  Lazy decoded;
  HloModule *module;
  char *problem;
  char storage[];  // Of `bytes`.
} Shared;

enum { BUCKETS = 4096 };

static struct {
  Lock lock;
  Shared *buckets[BUCKETS];
} pool;

// Returns the entry with the bytes of `fresh`, which is `fresh` itself if they are new.
static Shared *pool_acquire(Shared *fresh) {
  Shared **bucket = &pool.buckets[fresh->hash % BUCKETS];
  lock_acquire(&pool.lock);
  Shared *found = *bucket;
  while (found && !(found->hash == fresh->hash && text_equal(found->bytes, fresh->bytes))) {
    found = found->next;
  }
  if (!found) {
    fresh->next = *bucket;
    found = *bucket = fresh;
  }
  found->references++;
  lock_release(&pool.lock);
  return found;
}

static void shared_free(Shared *shared) {
  hlo_module_free(shared->module);
  free(shared->problem);
  free(shared);
}

static void pool_release(Shared *shared) {
  lock_acquire(&pool.lock);
  const bool last = --shared->references == 0;
  if (last) {
    Shared **link = &pool.buckets[shared->hash % BUCKETS];
    while (*link != shared) link = &(*link)->next;
    *link = shared->next;
  }
  lock_release(&pool.lock);
  if (last) shared_free(shared);
}

static bool decode_shared(void *context, Error *err) {
  Shared *shared = context;
  if ((shared->module = hlo_module_decode(shared->bytes, err))) return true;
  if (err->code != ERROR_CORRUPT) return false;
  shared->problem = text_duplicate(text_from(err->message));
  error_clear(err);
  return shared->problem || fail_no_memory(err);
}

// A program of one profile.
typedef struct Entry {
  Source *source;
  Extent proto;
  Lazy read;
  Shared *shared;
} Entry;

typedef struct Catalog {
  const Programs *programs;
  Entry *entries;  // One for each program.
  size_t count;
} Catalog;

static bool read_entry(void *context, Error *err) {
  Entry *entry = context;
  const size_t size = entry->proto.end - entry->proto.start;
  Shared *fresh = malloc(sizeof *fresh + size);
  if (!fresh) return fail_no_memory(err);
  memset(fresh, 0, sizeof *fresh);
  fresh->bytes = (Text){fresh->storage, size};
  if (!source_read(entry->source, entry->proto.start, fresh->storage, size, err)) {
    free(fresh);
    return false;
  }
  fresh->hash = hash_text(fresh->bytes);
  entry->shared = pool_acquire(fresh);
  if (entry->shared != fresh) free(fresh);
  return true;
}

static bool build_catalog(Profile *profile, void *fact, Error *err) {
  Catalog *catalog = fact;
  const Programs *programs = catalog->programs = programs_of(profile, err);
  if (!programs) return false;
  catalog->entries = alloc_zeroed(programs->list.count, sizeof *catalog->entries);
  if (!catalog->entries) return fail_no_memory(err);
  catalog->count = programs->list.count;
  for (size_t i = 0; i < catalog->count; i++) {
    catalog->entries[i].source = profile->source;
    catalog->entries[i].proto = programs->list.items[i].proto;
  }
  return true;
}

static void destroy_catalog(void *fact) {
  Catalog *catalog = fact;
  for (size_t i = 0; i < catalog->count; i++) {
    if (catalog->entries[i].shared) pool_release(catalog->entries[i].shared);
  }
  free(catalog->entries);
}

static const FactKind catalog_fact = {sizeof(Catalog), build_catalog, destroy_catalog};

// NULL on failure.
static const Shared *load(Profile *profile, ProgramId id, Error *err) {
  static const Shared absent;
  const Catalog *catalog = fact_get(profile, &catalog_fact, err);
  if (!catalog) return NULL;
  const uint32_t index = id.known ? int_map_get(&catalog->programs->by_id, id.value) : NO_INDEX;
  if (index == NO_INDEX) return &absent;
  Entry *entry = &catalog->entries[index];
  const bool ok = lazy_run(&entry->read, read_entry, entry, err) &&
                  lazy_run(&entry->shared->decoded, decode_shared, entry->shared, err);
  return ok ? entry->shared : NULL;
}

bool hlo_module_of(Profile *profile, ProgramId id, const HloModule **module, Error *err) {
  const Shared *shared = load(profile, id, err);
  *module = shared ? shared->module : NULL;
  return shared;
}

bool hlo_module_problem(Profile *profile, ProgramId id, const char **problem, Error *err) {
  const Shared *shared = load(profile, id, err);
  *problem = shared ? shared->problem : NULL;
  return shared;
}

typedef struct Loading {
  Profile *profile;
  Interner ids;  // Of uint64_t.
} Loading;

static bool load_one(void *context, size_t index, Error *err) {
  const Loading *loading = context;
  ProgramId id = {.known = true};
  memcpy(&id.value, loading->ids.keys.items[index].data, sizeof id.value);
  return load(loading->profile, id, err);
}

bool hlo_modules_load(Profile *profile, const ProgramId *ids, size_t count, Error *err) {
  Loading loading = {.profile = profile};
  bool ok = true;
  for (size_t i = 0; ok && i < count; i++) {
    ok = !ids[i].known || interner_borrow(&loading.ids, KEY_OF(ids[i].value)) != NO_INDEX ||
         fail_no_memory(err);
  }
  ok = ok && parallel_for(loading.ids.keys.count, load_one, &loading, err);
  interner_free(&loading.ids);
  return ok;
}

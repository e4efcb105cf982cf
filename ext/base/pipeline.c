#include "base/pipeline.h"

#include <stdatomic.h>

#include "base/array.h"
#include "base/interrupt.h"
#include "base/parallel.h"
#include "base/wait.h"

// A thread keeps to its own slots, which so stay in its core's cache.
enum { SLOTS_PER_THREAD = 2 };

// Slots lie this far apart, so that threads do not write to one cache line.
enum { SLOT_GAP = 128 };

typedef struct Ring {
  const Pipeline *pipeline;
  char *slots;
  atomic_size_t *prepared;  // By slot: 1 + the index that it holds or last held.
  size_t size;
  atomic_size_t finished;
  atomic_bool finishing;
  atomic_size_t end;  // No item from here on can be finished: the count, unless one fails.
} Ring;

static void *slot_at(const Ring *ring, size_t slot) {
  return ring->slots + slot * (ring->pipeline->slot_size + SLOT_GAP);
}

// The slot with the item to finish next, or NULL if that is not prepared yet.
static void *next_prepared(Ring *ring) {
  const size_t next = atomic_load(&ring->finished);
  for (size_t slot = 0; slot < ring->size; slot++) {
    if (atomic_load(&ring->prepared[slot]) == next + 1) return slot_at(ring, slot);
  }
  return NULL;
}

// No thread waits for its turn: whichever finds the next item prepared finishes it.
static bool finish_prepared(Ring *ring, Error *err) {
  const Pipeline *pipeline = ring->pipeline;
  while (next_prepared(ring) && !atomic_exchange(&ring->finishing, true)) {
    for (void *slot; (slot = next_prepared(ring)); atomic_fetch_add(&ring->finished, 1)) {
      if (!pipeline->finish(pipeline->context, slot, err)) return false;
    }
    atomic_store(&ring->finishing, false);
  }
  return true;
}

static bool find_free_slot(Ring *ring, size_t *slot) {
  const size_t first = parallel_worker() * SLOTS_PER_THREAD;
  for (*slot = first; *slot < first + SLOTS_PER_THREAD; ++*slot) {
    if (atomic_load(&ring->prepared[*slot]) <= atomic_load(&ring->finished)) return true;
  }
  return false;
}

// Lets the items from `index` on stop waiting. Returns false.
static bool end_at(Ring *ring, size_t index) {
  size_t end = atomic_load(&ring->end);
  while (index < end && !atomic_compare_exchange_weak(&ring->end, &end, index)) continue;
  return false;
}

static bool run_item(void *context, size_t index, Error *err) {
  Ring *ring = context;
  size_t slot = 0;
  for (Wait wait = {0}; !find_free_slot(ring, &slot); wait_a_little(&wait)) {
    if (index >= atomic_load(&ring->end)) return true;  // The item that failed reports it.
    if (!interrupt_check(err)) return end_at(ring, index);
  }
  const Pipeline *pipeline = ring->pipeline;
  if (!pipeline->prepare(pipeline->context, index, slot_at(ring, slot), err))
    return end_at(ring, index);
  atomic_store(&ring->prepared[slot], index + 1);
  return finish_prepared(ring, err) || end_at(ring, 0);
}

bool pipeline_run(const Pipeline *pipeline, Error *err) {
  const size_t width = parallel_width();
  const size_t threads = pipeline->count < width ? pipeline->count : width;
  Ring ring = {.pipeline = pipeline, .size = SLOTS_PER_THREAD * threads, .end = pipeline->count};
  ring.slots = alloc_zeroed(ring.size, pipeline->slot_size + SLOT_GAP);
  ring.prepared = alloc_zeroed(ring.size, sizeof *ring.prepared);
  const bool ok = ring.slots && ring.prepared
                      ? parallel_for_on(threads, pipeline->count, run_item, &ring, err)
                      : fail_no_memory(err);
  for (size_t i = 0; ring.slots && pipeline->free_slot && i < ring.size; i++)
    pipeline->free_slot(slot_at(&ring, i));
  free(ring.slots);
  free(ring.prepared);
  return ok;
}

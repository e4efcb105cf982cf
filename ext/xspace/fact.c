#include "xspace/fact.h"

#include <stddef.h>

// Slots form a list that only grows, so it is read without a lock.
typedef struct FactSlot {
  struct FactSlot *next;
  const FactKind *kind;
  Profile *profile;
  Lazy built;
  max_align_t fact[];
} FactSlot;

static FactSlot *slot_of(Profile *profile, const FactKind *kind) {
  FactSlot *added = NULL;
  for (FactSlot *head = atomic_load(&profile->facts);;) {
    for (FactSlot *slot = head; slot; slot = slot->next) {
      if (slot->kind != kind) continue;
      free(added);
      return slot;
    }
    if (!added) added = calloc(1, sizeof *added + kind->size);
    if (!added) return NULL;
    added->next = head;
    added->kind = kind;
    added->profile = profile;
    if (atomic_compare_exchange_strong(&profile->facts, &head, added)) return added;
  }
}

static bool build(void *context, Error *err) {
  FactSlot *slot = context;
  memset(slot->fact, 0, slot->kind->size);
  if (slot->kind->build(slot->profile, slot->fact, err)) return true;
  if (slot->kind->destroy) slot->kind->destroy(slot->fact);
  return false;
}

void *fact_get(Profile *profile, const FactKind *kind, Error *err) {
  FactSlot *slot = slot_of(profile, kind);
  const bool ok = slot ? lazy_run(&slot->built, build, slot, err) : fail_no_memory(err);
  return ok ? slot->fact : NULL;
}

void facts_free(Profile *profile) {
  for (FactSlot *slot = atomic_exchange(&profile->facts, NULL); slot;) {
    FactSlot *next = slot->next;
    if (lazy_is_done(&slot->built) && slot->kind->destroy) slot->kind->destroy(slot->fact);
    free(slot);
    slot = next;
  }
}

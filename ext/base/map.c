#include "base/map.h"

enum { FIRST_SLOT_COUNT = 16 };

// Tables stay at most half full.
static bool is_crowded(size_t count, size_t mask) { return count * 2 >= mask; }

static size_t next_slot_count(size_t mask) { return mask ? (mask + 1) * 2 : FIRST_SLOT_COUNT; }

static bool int_map_grow(IntMap *map) {
  const size_t size = next_slot_count(map->mask);
  const IntMap grown = {calloc(size, sizeof *map->slots), size - 1, map->count};
  if (!grown.slots) return false;
  for (size_t i = 0; map->slots && i <= map->mask; i++) {
    if (map->slots[i].index_plus_one) *int_map_slot(&grown, map->slots[i].key) = map->slots[i];
  }
  free(map->slots);
  *map = grown;
  return true;
}

bool int_map_put(IntMap *map, uint64_t key, uint32_t index) {
  if (is_crowded(map->count, map->mask) && !int_map_grow(map)) return false;
  struct IntSlot *slot = int_map_slot(map, key);
  map->count += !slot->index_plus_one;
  *slot = (struct IntSlot){key, index + 1};
  return true;
}

void int_map_free(IntMap *map) {
  free(map->slots);
  *map = (IntMap){0};
}

static struct InternSlot *interner_slot(const Interner *interner, Text key, uint32_t hash) {
  for (size_t at = hash & interner->mask;; at = (at + 1) & interner->mask) {
    struct InternSlot *slot = &interner->slots[at];
    if (!slot->index_plus_one) return slot;
    if (slot->hash == hash && text_equal(interner->keys.items[slot->index_plus_one - 1], key)) {
      return slot;
    }
  }
}

static bool interner_grow(Interner *interner) {
  const size_t size = next_slot_count(interner->mask);
  struct InternSlot *slots = size <= UINT32_MAX ? calloc(size, sizeof *slots) : NULL;
  if (!slots) return false;
  for (size_t i = 0; interner->slots && i <= interner->mask; i++) {
    if (!interner->slots[i].index_plus_one) continue;
    size_t at = interner->slots[i].hash & (size - 1);
    while (slots[at].index_plus_one) at = (at + 1) & (size - 1);
    slots[at] = interner->slots[i];
  }
  free(interner->slots);
  interner->slots = slots;
  interner->mask = size - 1;
  return true;
}

static uint32_t intern(Interner *interner, Text key, bool copy) {
  if (is_crowded(interner->keys.count, interner->mask) && !interner_grow(interner)) return NO_INDEX;
  const uint32_t hash = (uint32_t)hash_text(key);
  struct InternSlot *slot = interner_slot(interner, key, hash);
  if (!slot->index_plus_one) {
    if (copy && !arena_keep(&interner->arena, &key)) return NO_INDEX;
    if (!array_push(&interner->keys, key)) return NO_INDEX;
    *slot = (struct InternSlot){hash, (uint32_t)interner->keys.count};
  }
  return slot->index_plus_one - 1;
}

uint32_t interner_add(Interner *interner, Text key) { return intern(interner, key, true); }

uint32_t interner_borrow(Interner *interner, Text key) { return intern(interner, key, false); }

uint32_t interner_find(const Interner *interner, Text key) {
  if (!interner->slots) return NO_INDEX;
  return interner_slot(interner, key, (uint32_t)hash_text(key))->index_plus_one - 1;
}

void interner_free(Interner *interner) {
  array_free(&interner->keys);
  free(interner->slots);
  arena_free(&interner->arena);
  *interner = (Interner){0};
}

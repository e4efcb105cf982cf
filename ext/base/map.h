// Hash tables that give dense indexes into arrays of the caller's. Zeroed ones are ready to use.
#pragma once

#include "base/arena.h"
#include "base/array.h"
#include "base/hash.h"

#define NO_INDEX UINT32_MAX

// From 64-bit keys to indexes other than NO_INDEX.
typedef struct IntMap {
  struct IntSlot {
    uint64_t key;
    uint32_t index_plus_one;  // 0 marks a free slot.
  } * slots;
  size_t mask;
  size_t count;
} IntMap;

static inline struct IntSlot *int_map_slot(const IntMap *map, uint64_t key) {
  size_t at = hash_int(key) & map->mask;
  while (map->slots[at].index_plus_one && map->slots[at].key != key) at = (at + 1) & map->mask;
  return &map->slots[at];
}

// NO_INDEX if the key is absent.
static inline uint32_t int_map_get(const IntMap *map, uint64_t key) {
  return map->slots ? int_map_slot(map, key)->index_plus_one - 1 : NO_INDEX;
}

// Adds or replaces. False when out of memory.
bool int_map_put(IntMap *map, uint64_t key, uint32_t index);
void int_map_free(IntMap *map);

// Numbers distinct byte strings 0, 1, 2... in the order of their first appearance, and keeps a
// copy of each in `keys`. A struct without padding can be a key: see KEY_OF.
typedef struct Interner {
  ARRAY(Text) keys;
  struct InternSlot {
    uint32_t hash;
    uint32_t index_plus_one;
  } * slots;
  size_t mask;
  Arena arena;
} Interner;

#define KEY_OF(object) ((Text){(const char *)&(object), sizeof(object)})

// The key's number, which is the old `keys.count` for a new key. NO_INDEX when out of memory.
uint32_t interner_add(Interner *interner, Text key);

// As interner_add, but keeps no copy: the key must outlive the interner.
uint32_t interner_borrow(Interner *interner, Text key);

// NO_INDEX if the key is absent.
uint32_t interner_find(const Interner *interner, Text key);
void interner_free(Interner *interner);

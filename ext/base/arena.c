#include "base/arena.h"

#include <stdlib.h>

enum { ALIGNMENT = 8, SMALLEST_BLOCK = 1024, LARGEST_BLOCK = 1 << 20 };

// Under AddressSanitizer each allocation gets a block of its own, so that overruns show.
#if defined(__SANITIZE_ADDRESS__)
#define SHARES_BLOCKS false
#elif defined(__has_feature)
#define SHARES_BLOCKS (!__has_feature(address_sanitizer))
#else
#define SHARES_BLOCKS true
#endif

typedef struct ArenaBlock {
  struct ArenaBlock *previous;
  uint64_t data[];
} ArenaBlock;

static char *add_block(Arena *arena, size_t size) {
  ArenaBlock *block = malloc(sizeof *block + size);
  if (!block) return NULL;
  block->previous = arena->blocks;
  arena->blocks = block;
  arena->total += size;
  return (char *)block->data;
}

void *arena_alloc(Arena *arena, size_t size) {
  if (size > SIZE_MAX / 2) return NULL;
  if (!SHARES_BLOCKS) return add_block(arena, size);
  size = size ? (size + ALIGNMENT - 1) & ~(size_t)(ALIGNMENT - 1) : ALIGNMENT;
  if (size > arena->left) {
    size_t block_size = arena->total < SMALLEST_BLOCK ? SMALLEST_BLOCK : arena->total;
    if (block_size > LARGEST_BLOCK) block_size = LARGEST_BLOCK;
    if (size > block_size / 4) return add_block(arena, size);
    char *block = add_block(arena, block_size);
    if (!block) return NULL;
    arena->next = block;
    arena->left = block_size;
  }
  void *memory = arena->next;
  arena->next += size;
  arena->left -= size;
  return memory;
}

void *arena_zeroed(Arena *arena, size_t count, size_t item_size) {
  size_t size = 0;
  if (__builtin_mul_overflow(count, item_size, &size)) return NULL;
  void *memory = arena_alloc(arena, size);
  return memory ? memset(memory, 0, size) : NULL;
}

bool arena_keep(Arena *arena, Text *text) {
  if (text->size == 0) {
    if (text->data) text->data = "";
    return true;
  }
  char *copy = arena_alloc(arena, text->size);
  if (!copy) return false;
  text->data = memcpy(copy, text->data, text->size);
  return true;
}

void arena_free(Arena *arena) {
  while (arena->blocks) {
    ArenaBlock *block = arena->blocks;
    arena->blocks = block->previous;
    free(block);
  }
  *arena = (Arena){0};
}

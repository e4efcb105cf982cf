// Memory that is freed all at once. A zeroed Arena is ready to use. Not thread-safe.
#pragma once

#include "base/text.h"

typedef struct Arena {
  struct ArenaBlock *blocks;
  char *next;
  size_t left;
  size_t total;
} Arena;

// Both return NULL when out of memory. The memory is aligned to 8 bytes.
void *arena_alloc(Arena *arena, size_t size);
void *arena_zeroed(Arena *arena, size_t count, size_t item_size);

// Replaces `text` with a copy in the arena. An absent Text stays absent.
bool arena_keep(Arena *arena, Text *text);

void arena_free(Arena *arena);

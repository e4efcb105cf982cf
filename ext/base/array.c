#include "base/array.h"

#include <stdint.h>

void *array_grow(void *items, size_t *capacity, size_t count, size_t extra, size_t item_size) {
  const size_t limit = SIZE_MAX / 2 / item_size;
  if (count > limit || extra > limit - count) return items;
  size_t wanted = *capacity + *capacity / 2 + 8;
  if (wanted < count + extra || wanted > limit) wanted = count + extra;
  void *grown = realloc(items, wanted * item_size);
  if (!grown) return items;
  *capacity = wanted;
  return grown;
}

#include "base/map.h"
#include "base/number.h"
#include "support/unit.h"

TEST(arena_allocations_are_aligned_and_apart) {
  enum { COUNT = 500 };
  Arena arena = {0};
  uint8_t *blocks[COUNT];
  for (size_t i = 0; i < COUNT; i++) {
    blocks[i] = arena_alloc(&arena, i * i / 16);
    CHECK(blocks[i] && (uintptr_t)blocks[i] % 8 == 0);
    memset(blocks[i], (uint8_t)i, i * i / 16);
  }
  for (size_t i = 0; i < COUNT; i++)
    for (size_t j = 0; j < i * i / 16; j++) CHECK(blocks[i][j] == (uint8_t)i);
  arena_free(&arena);
  CHECK_INT(arena.total, 0);
}

TEST(an_arena_refuses_sizes_that_overflow) {
  Arena arena = {0};
  CHECK(!arena_alloc(&arena, SIZE_MAX - 3));
  CHECK(!arena_zeroed(&arena, SIZE_MAX / 4 + 2, 4));
  const uint64_t *zeroes = arena_zeroed(&arena, 2, sizeof *zeroes);
  CHECK(zeroes && zeroes[0] == 0 && zeroes[1] == 0);
  arena_free(&arena);
}

TEST(kept_text_is_a_copy_and_absent_stays_absent) {
  Arena arena = {0};
  char original[] = "abc";
  Text text = text_from(original);
  Text empty = {original, 0};
  Text absent = NO_TEXT;
  CHECK(arena_keep(&arena, &text) && arena_keep(&arena, &empty) && arena_keep(&arena, &absent));
  original[0] = 'x';
  CHECK_TEXT(text, "abc");
  CHECK(empty.data && empty.data != original && !absent.data);
  arena_free(&arena);
}

static int descending(const void *a, const void *b) {
  return COMPARE(*(const int *)b, *(const int *)a);
}

TEST(an_array_keeps_its_items_as_it_grows_and_when_it_cannot) {
  ARRAY(int) numbers = {0};
  for (int i = 0; i < 1000; i++) CHECK(array_push(&numbers, i));
  CHECK(!array_reserve(&numbers, SIZE_MAX / 2));
  CHECK(!array_reserve(&numbers, SIZE_MAX));
  CHECK_INT(numbers.count, 1000);
  array_sort(&numbers, descending);
  for (int i = 0; i < 1000; i++) CHECK_INT(numbers.items[i], 999 - i);
  array_free(&numbers);
}

TEST(an_int_map_takes_any_key_and_replaces) {
  IntMap map = {0};
  CHECK_INT(int_map_get(&map, 0), NO_INDEX);
  for (uint32_t i = 0; i < 5000; i++) CHECK(int_map_put(&map, (uint64_t)i << 51, i));
  CHECK(int_map_put(&map, UINT64_MAX, 1) && int_map_put(&map, UINT64_MAX, 0));
  CHECK_INT(map.count, 5001);
  for (uint32_t i = 0; i < 5000; i++) CHECK_INT(int_map_get(&map, (uint64_t)i << 51), i);
  CHECK_INT(int_map_get(&map, UINT64_MAX), 0);
  CHECK_INT(int_map_get(&map, 1), NO_INDEX);
  int_map_free(&map);
}

TEST(an_interner_numbers_keys_by_first_appearance) {
  Interner interner = {0};
  CHECK_INT(interner_find(&interner, TEXT_OF("")), NO_INDEX);
  for (uint32_t i = 0; i < 6000; i++) {
    const uint32_t key = i % 3000 * 7919;
    CHECK_INT(interner_add(&interner, KEY_OF(key)), i % 3000);
  }
  const uint32_t fifth = 5 * 7919;
  CHECK_INT(interner_find(&interner, KEY_OF(fifth)), 5);
  CHECK(text_equal(interner.keys.items[5], KEY_OF(fifth)));
  interner_free(&interner);
}

TEST(keys_that_differ_only_in_length_stay_apart) {
  static const char zeroes[40];
  Interner interner = {0};
  for (size_t size = 0; size <= sizeof zeroes; size++)
    CHECK_INT(interner_borrow(&interner, (Text){zeroes, size}), size);
  CHECK(interner.keys.items[1].data == zeroes);
  interner_free(&interner);
}

TEST(reals_saturate_to_integers) {
  CHECK_INT(saturate_to_int(-2.9), -2);
  CHECK_INT(saturate_to_int(NO_REAL), 0);
  CHECK_INT(saturate_to_int(1e30), INT64_MAX);
  CHECK(saturate_to_int(-1e30) == NO_INT + 1);
}

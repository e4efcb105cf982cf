#include <math.h>

#include "base/buffer.h"
#include "base/number.h"
#include "support/unit.h"

TEST(slices_stay_inside_the_text) {
  CHECK_TEXT(text_head(TEXT_OF("abc"), 2), "ab");
  CHECK_TEXT(text_head(TEXT_OF("abc"), 9), "abc");
  CHECK_TEXT(text_skip(TEXT_OF("abc"), 9), "");
  CHECK(!text_skip(NO_TEXT, 1).data);
  CHECK(!text_starts_with(TEXT_OF("ab"), "abc"));
  CHECK(!text_ends_with(TEXT_OF("bc"), "abc"));
  CHECK(text_starts_with_any_case(TEXT_OF("MemcpyH2D"), "MEMCPY"));
  CHECK(!text_starts_with_any_case((Text){"memcpy", 3}, "memcpy"));
}

TEST(texts_sort_by_unsigned_bytes_then_length) {
  CHECK(text_compare(TEXT_OF("a"), TEXT_OF("ab")) < 0);
  CHECK(text_compare(TEXT_OF("\xff"), TEXT_OF("ab")) > 0);
  CHECK(text_compare(TEXT_OF("a\0b"), TEXT_OF("a\0c")) < 0);
  CHECK_INT(text_compare(NO_TEXT, TEXT_OF("")), 0);
}

TEST(searches_stop_at_the_end_of_the_text) {
  CHECK_INT(text_find(TEXT_OF("aaab"), "aab"), 1);
  CHECK_INT(text_find((Text){"abcd", 3}, "cd"), NOT_FOUND);
  CHECK_INT(text_find_char(NO_TEXT, 'a'), NOT_FOUND);
  CHECK_INT(text_find_last_char(TEXT_OF("a/b/c"), '/'), 3);
  CHECK_TEXT(text_after_last(TEXT_OF("while::body::dot"), "::"), "dot");
  CHECK_TEXT(text_after_last(TEXT_OF("dot"), "::"), "dot");
}

TEST(splitting_keeps_empty_pieces) {
  static const char *const expected[] = {"", "a", "", "b", ""};
  size_t count = 0;
  for (Text rest = TEXT_OF("/a//b/"), piece; text_split(&rest, '/', &piece); count++) {
    CHECK(count < COUNT_OF(expected));
    CHECK_TEXT(piece, expected[count]);
  }
  CHECK_INT(count, COUNT_OF(expected));
}

TEST(integers_parse_up_to_their_limits) {
  uint64_t natural = 0;
  int64_t integer = 0;
  CHECK(text_to_uint(TEXT_OF("18446744073709551615"), &natural) && natural == UINT64_MAX);
  CHECK(!text_to_uint(TEXT_OF("18446744073709551616"), &natural));
  CHECK(!text_to_uint(TEXT_OF("-1"), &natural));
  CHECK(text_to_int(TEXT_OF("-9223372036854775808"), &integer) && integer == INT64_MIN);
  CHECK(text_to_int(TEXT_OF("+9223372036854775807"), &integer) && integer == INT64_MAX);
  static const char *const bad[] = {"", "-", " 1", "1 ", "1.0", "9223372036854775808"};
  for (size_t i = 0; i < COUNT_OF(bad); i++) CHECK(!text_to_int(text_from(bad[i]), &integer));
}

TEST(a_real_must_fill_its_text) {
  double real = 0;
  CHECK(text_to_real((Text){"-1.5e39", 6}, &real) && real == -1500);
  static const char *const bad[] = {"", "1,5", " 1", "1.5x", "."};
  for (size_t i = 0; i < COUNT_OF(bad); i++) CHECK(!text_to_real(text_from(bad[i]), &real));
}

TEST(utf8_is_checked_strictly) {
  CHECK(text_is_utf8(TEXT_OF("\xc2\x80\xe0\xa0\x80\xed\x9f\xbf\xf0\x90\x80\x80\xf4\x8f\xbf\xbf")));
  // A stray continuation, three overlong forms, a surrogate, beyond Unicode, and cut off.
  static const char *const bad[] = {
      "\x80",         "\xc1\xbf",         "\xe0\x9f\xbf", "\xf0\x8f\xbf\xbf",
      "\xed\xa0\x80", "\xf4\x90\x80\x80", "\xe2\x82"};
  for (size_t i = 0; i < COUNT_OF(bad); i++) CHECK_INT(text_valid_prefix(text_from(bad[i])), 0);
}

TEST(a_bad_byte_is_found_at_every_position) {
  char bytes[40];
  for (size_t at = 0; at < sizeof bytes; at++) {
    memset(bytes, 'a', sizeof bytes);
    bytes[at] = '\xff';
    CHECK_INT(text_valid_prefix((Text){bytes, sizeof bytes}), at);
  }
}

#define CHECK_ADDS(add, expected, ...)          \
  do {                                          \
    Buffer buffer = {0};                        \
    add(&buffer, __VA_ARGS__);                  \
    CHECK_TEXT(buffer_text(&buffer), expected); \
    CHECK_STRING(buffer.data, expected);        \
    buffer_free(&buffer);                       \
  } while (0)

TEST(integers_print_in_full) {
  CHECK_ADDS(buffer_add_int, "0", 0);
  CHECK_ADDS(buffer_add_int, "-9223372036854775808", INT64_MIN);
  CHECK_ADDS(buffer_add_uint, "18446744073709551615", UINT64_MAX);
  CHECK_ADDS(buffer_add_hex, "00ff10", TEXT_OF("\x00\xff\x10"));
  CHECK_ADDS(buffer_printf, "a=007", "%s=%03d", "a", 7);
}

TEST(reals_print_with_the_fewest_digits_that_read_back) {
  CHECK_ADDS(buffer_add_real, "0.1", 0.1, 0);
  CHECK_ADDS(buffer_add_real, "0.30000000000000004", 0.1 + 0.2, 0);
  CHECK_ADDS(buffer_add_real, "1e+100", 1e100, 0);
  CHECK_ADDS(buffer_add_real, "-0.667", -2.0 / 3, 3);
  CHECK_ADDS(buffer_add_real, "-inf", -INFINITY, 0);
}

TEST(json_strings_are_escaped_and_repaired) {
  CHECK_ADDS(buffer_add_json, "\"\"", NO_TEXT);
  CHECK_ADDS(buffer_add_json, "\"\\\"\\\\\\n\\u0000\\u001b\"", TEXT_OF("\"\\\n\0\x1b"));
  CHECK_ADDS(buffer_add_json, "\"é\xef\xbf\xbdz\"", TEXT_OF("é\xffz"));
  CHECK_ADDS(buffer_add_utf8, "\xef\xbf\xbd\xef\xbf\xbd", TEXT_OF("\xe2\x82"));
}

TEST(a_buffer_remembers_a_failure_until_cleared) {
  Buffer buffer = {0};
  buffer_add_string(&buffer, "kept");
  buffer_add(&buffer, (Text){"", SIZE_MAX - 1});
  buffer_add_char(&buffer, '!');
  CHECK(buffer.failed);
  CHECK_TEXT(buffer_text(&buffer), "kept");
  buffer_clear(&buffer);
  buffer_add_char(&buffer, '!');
  CHECK(!buffer.failed);
  CHECK_STRING(buffer.data, "!");
  buffer_free(&buffer);
}

TEST(an_error_is_located_from_the_inside_out) {
  Error err;
  error_set(&err, ERROR_CORRUPT, "byte %d: bad tag", 7);
  error_locate(&err, "plane %s", "P");
  error_locate(&err, "a.pb");
  CHECK_STRING(err.message, "a.pb: plane P: byte 7: bad tag");
  CHECK_STRING(error_code_name(err.code), "corrupt");

  CHECK(!fail_no_memory(&err));
  error_locate(&err, "a.pb");
  CHECK_STRING(err.message, "out of memory");
}

TEST(a_long_location_gives_way_to_the_cause) {
  Error err;
  error_set(&err, ERROR_NOT_FOUND, "no such file");
  error_locate(&err, "%0*d", (int)sizeof err.message * 2, 0);
  CHECK(text_ends_with(text_from(err.message), "00: no such file"));
}

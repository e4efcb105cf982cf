#include "source/names.h"
#include "support/unit.h"

static bool matches(const char *name, const char *pattern) {
  return name_matches(text_from(name), text_from(pattern));
}

TEST(wildcards) {
  CHECK(matches("abcbd", "a*b?"));
  CHECK(matches("", "**"));
  CHECK(!matches("ab", "a"));
  CHECK(!matches("a", "a?"));
  CHECK(matches("日本", "?本"));
}

TEST(sets) {
  CHECK(matches("w7", "w[0-9]"));
  CHECK(!matches("w7", "w[!5-8]"));
  CHECK(matches("]-", "[]][a-]"));
  CHECK(matches("é", "[à-ü]"));
  CHECK(matches("a[b", "a[b"));
}

TEST(many_stars_take_no_exponential_time) {
  CHECK(!matches("aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa",
                 "*a*a*a*a*a*a*a*a*a*a*a*a*a*a*a*a*a*a*a*a*a*a*a*a*b"));
}

static int64_t time_in(const char *name) {
  int64_t seconds = 0;
  return folder_name_time(text_from(name), &seconds) ? seconds : -1;
}

// The expected values are those of `date -u +%s`.
TEST(times_in_folder_names) {
  CHECK_INT(time_in("1970_01_01_00_00_00"), 0);
  CHECK_INT(time_in("2024_02_29_23_59_59"), 1709251199);
  CHECK_INT(time_in("try2-20250101-120000"), 1735732800);
  CHECK_INT(time_in("2025_13_01_00_00_00"), -1);
  CHECK_INT(time_in("2025_01_01"), -1);
}

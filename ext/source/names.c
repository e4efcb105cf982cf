#include "source/names.h"

#include "base/number.h"

static bool has_suffix(Text name, const char *suffix) {
  const size_t size = strlen(suffix);
  return name.size >= size && text_starts_with_any_case(text_skip(name, name.size - size), suffix);
}

static bool take_suffix(Text *name, const char *suffix) {
  if (!has_suffix(*name, suffix) || name->size == strlen(suffix)) return false;
  name->size -= strlen(suffix);
  return true;
}

// macOS's companion files, and XProf's caches.
static bool is_by_product(Text name) {
  return text_starts_with(name, "._") || text_starts_with(name, "ALL_HOSTS.") ||
         text_starts_with(name, "NO_HOST.");
}

FileName file_name_of(Text name) {
  static const char *const suffixes[] = {".xplane.pb", ".xspace.pb", ".xplane.riegeli",
                                         ".xspace.riegeli"};
  FileName file = {.host = name};
  if (take_suffix(&file.host, ".gz")) file.rank = COUNT_OF(suffixes);
  for (size_t i = 0; i < COUNT_OF(suffixes); i++, file.rank++) {
    if (take_suffix(&file.host, suffixes[i])) {
      file.is_profile = !is_by_product(name);
      return file;
    }
    // A bare "xplane.pb".
    if (file.host.size + 1 == strlen(suffixes[i]) && has_suffix(file.host, suffixes[i] + 1)) {
      file.is_profile = true;
      break;
    }
  }
  file.is_program = take_suffix(&file.host, ".hlo_proto.pb") || take_suffix(&file.host, ".hlo.pb");
  if (file.is_program) return file;
  const size_t dot = text_find_last_char(file.host, '.');
  if (dot != 0) file.host = text_head(file.host, dot);
  return file;
}

const char *lookalike_of(Text name) {
  static const struct {
    const char *suffix;
    const char *what;
  } known[] = {
      {".pt.trace.json", "a trace of PyTorch's own profiler, which is another format"},
      {"trace.json", "a lossy JSON copy of a profile's timeline"},
      {".trace", "a trace in TensorFlow's old format"},
      {".nsys-rep", "an Nsight Systems report"},
      {".hlo_proto.pb", "one program, which opens if you give its path"},
      {".op_stats_v2.pb", "a cache of XProf's"},
      {".profile-empty", "the marker of a capture that wrote its profile elsewhere"},
      {".zip", "an archive, which must be extracted first"},
      {".tar", "an archive, which must be extracted first"},
      {".tgz", "an archive, which must be extracted first"},
  };
  take_suffix(&name, ".gz");
  for (size_t i = 0; i < COUNT_OF(known); i++) {
    if (has_suffix(name, known[i].suffix)) return known[i].what;
  }
  return text_contains(name, ".tfevents.") ? "a TensorBoard events file" : NULL;
}

static int64_t days_since_1970(int64_t year, int64_t month, int64_t day) {
  // Years that start in March end with the leap day.
  if (month <= 2) year--;
  const int64_t day_of_year = (153 * ((month + 9) % 12) + 2) / 5 + day - 1;
  return year * 365 + year / 4 - year / 100 + year / 400 + day_of_year - 719468;
}

static bool starts_with_time(Text text, int64_t *seconds) {
  enum { YEAR, MONTH, DAY, HOUR, MINUTE, SECOND, PARTS };
  static const uint64_t lowest[PARTS] = {1970, 1, 1, 0, 0, 0};
  static const uint64_t highest[PARTS] = {9999, 12, 31, 23, 59, 60};
  int64_t parts[PARTS];
  for (int i = YEAR; i < PARTS; i++) {
    if (i != YEAR && text.size && strchr("_-:.T ", text.data[0])) text = text_skip(text, 1);
    const size_t digits = i == YEAR ? 4 : 2;
    uint64_t value = 0;
    if (text.size < digits || !text_to_uint(text_head(text, digits), &value)) return false;
    if (value < lowest[i] || value > highest[i]) return false;
    parts[i] = (int64_t)value;
    text = text_skip(text, digits);
  }
  const int64_t days = days_since_1970(parts[YEAR], parts[MONTH], parts[DAY]);
  *seconds = ((days * 24 + parts[HOUR]) * 60 + parts[MINUTE]) * 60 + parts[SECOND];
  return true;
}

bool folder_name_time(Text name, int64_t *seconds) {
  for (size_t i = 0; i < name.size; i++) {
    const bool inside_number = i > 0 && name.data[i - 1] >= '0' && name.data[i - 1] <= '9';
    if (!inside_number && starts_with_time(text_skip(name, i), seconds)) return true;
  }
  return false;
}

bool is_pattern(Text text) {
  return text_contains(text, "*") || text_contains(text, "?") || text_contains(text, "[");
}

// Takes one character off a text that is not empty. The numbers ascend as the characters do.
static uint32_t take_character(Text *text) {
  uint32_t character = (uint8_t)text->data[0];
  size_t size = 1;
  for (; size < text->size && size < 4 && (text->data[size] & 0xc0) == 0x80; size++) {
    character = character << 8 | (uint8_t)text->data[size];
  }
  *text = text_skip(*text, size);
  return character;
}

static bool set_contains(Text set, uint32_t character) {
  while (set.size) {
    const uint32_t low = take_character(&set);
    uint32_t high = low;
    if (set.size > 1 && set.data[0] == '-') {
      set = text_skip(set, 1);
      high = take_character(&set);
    }
    if (character >= low && character <= high) return true;
  }
  return false;
}

// Takes off a pattern what stands for one character, and says whether that fits.
static bool take_match(Text *pattern, uint32_t character) {
  const uint32_t wanted = take_character(pattern);
  if (wanted != '[') return wanted == '?' || wanted == character;
  const bool negated = text_starts_with(*pattern, "!") || text_starts_with(*pattern, "^");
  const Text set = text_skip(*pattern, negated);
  // A set is never empty, so its first character may be a ']'.
  const size_t last = text_find_char(text_skip(set, 1), ']');
  if (last == NOT_FOUND) return character == '[';
  *pattern = text_skip(set, last + 2);
  return set_contains(text_head(set, last + 1), character) != negated;
}

bool name_matches(Text name, Text pattern) {
  // Only the latest star ever needs to give ground.
  Text after_star = NO_TEXT;
  Text name_at_star = NO_TEXT;
  while (name.size) {
    if (text_starts_with(pattern, "*")) {
      after_star = pattern = text_skip(pattern, 1);
      name_at_star = name;
    } else if (!pattern.size || !take_match(&pattern, take_character(&name))) {
      if (!after_star.data) return false;
      take_character(&name_at_star);
      name = name_at_star;
      pattern = after_star;
    }
  }
  while (text_starts_with(pattern, "*")) pattern = text_skip(pattern, 1);
  return pattern.size == 0;
}

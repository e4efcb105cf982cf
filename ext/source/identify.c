#include "source/identify.h"

#include <stdlib.h>

#include "base/number.h"

#define EXTRACT "extract it, and open the folder that comes out"
#define DECOMPRESS "decompress it first: only gzip is read directly"

typedef struct Signature {
  size_t offset;
  Text bytes;
  const char *what;
  const char *advice;
} Signature;

#define SIGNATURE(offset, bytes, what, advice) \
  { offset, {bytes, sizeof(bytes) - 1}, what, advice }

static const Signature signatures[] = {
    SIGNATURE(0, "PK\3\4", "a zip archive", EXTRACT),
    SIGNATURE(0, "PK\5\6", "an empty zip archive", ADVICE_ON_OTHER_FILES),
    SIGNATURE(0, "7z\xbc\xaf", "a 7-Zip archive", EXTRACT),
    SIGNATURE(257, "ustar", "a tar archive", EXTRACT),
    SIGNATURE(0, "\x28\xb5\x2f\xfd", "a Zstandard stream", DECOMPRESS),
    SIGNATURE(0, "\3757zXZ", "an xz stream", DECOMPRESS),
    SIGNATURE(4, "1AY&SY", "a bzip2 stream", DECOMPRESS),
    SIGNATURE(23, "brain.Event:", "a TensorBoard events file",
              "open the folder that holds it: profiles are under plugins/profile"),
    SIGNATURE(0, "SQLite format 3", "a SQLite database",
              "an export needs no opening: query it with sqlite3"),
    SIGNATURE(0, "NVIDIA Tegra Profiler", "an Nsight Systems report", ADVICE_ON_OTHER_FILES),
    SIGNATURE(0, "\0\5\26\7", "the AppleDouble companion of a file",
              "open the file of the same name without the '._'"),
    SIGNATURE(0, "\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0", "zeros",
              "a copy or a write was given space but never finished; copy the file again"),
};

static bool refuse(const char *what, const char *advice, Error *err) {
  error_set(err, ERROR_NOT_XSPACE, "not a profile: it appears to be %s", what);
  error_advise(err, "%s", advice);
  return false;
}

static bool check_signatures(Text head, Error *err) {
  for (size_t i = 0; i < COUNT_OF(signatures); i++) {
    const Signature *known = &signatures[i];
    const Text found = text_head(text_skip(head, known->offset), known->bytes.size);
    if (text_equal(found, known->bytes)) return refuse(known->what, known->advice, err);
  }
  return true;
}

static bool is_space(char c) { return c == ' ' || c == '\t' || c == '\r' || c == '\n'; }

// Allows for a last character that is cut in two.
static bool starts_valid_utf8(Text head) { return head.size - text_valid_prefix(head) < 4; }

// The field tags of a profile are control characters, so none passes for text. The length spares
// one that is cut after its first bytes.
static bool is_text(Text head) {
  for (size_t i = 0; i < head.size; i++) {
    if ((uint8_t)head.data[i] < ' ' && !is_space(head.data[i])) return false;
  }
  return starts_valid_utf8(head) && (head.data[0] != '\n' || head.size > 8);
}

static bool refuse_text(Text text, Error *err) {
  if (text_starts_with(text, "\xef\xbb\xbf")) text = text_skip(text, 3);
  while (text.size && is_space(text.data[0])) text = text_skip(text, 1);

  if (text_starts_with(text, "version https://git-lfs")) {
    error_set(err, ERROR_LFS_POINTER, "a Git LFS pointer, not the profile that it points to");
    error_advise(err, "run `git lfs pull` in its repository");
    return false;
  }
  if (text_starts_with(text, "<")) {
    return refuse("an HTML or XML page",
                  "the download saved a web page, not the file; use the link to the raw file", err);
  }
  if (text_contains(text, "\"traceEvents\"")) {
    return refuse("a JSON trace", "Perfetto shows such traces; " ADVICE_ON_OTHER_FILES, err);
  }
  const bool json = text_starts_with(text, "{") || text_starts_with(text, "[");
  return refuse(json ? "JSON" : "text", ADVICE_ON_OTHER_FILES, err);
}

static bool is_full_of_replacements(Text head) {
  static const char replacement[] = "\xef\xbf\xbd";
  size_t count = 0;
  Text rest = head;
  for (size_t at; (at = text_find(rest, replacement)) != NOT_FOUND; count++) {
    rest = text_skip(rest, at + strlen(replacement));
  }
  return count > 0 && (starts_valid_utf8(head) || count > head.size / 20);
}

// What was done to binary data that was handled as text, or NULL. A profile starts with '\n'.
static const char *text_mode_damage(Text head) {
  if (is_full_of_replacements(head)) return "bytes were replaced by U+FFFD (EF BF BD)";
  if (text_starts_with(head, "\r\n")) return "line ends were converted to CR LF";
  if (text_starts_with(head, "\xff\xfe\n") || text_starts_with(head, "\xff\xfe\r")) {
    return "it was converted to UTF-16";
  }
  return NULL;
}

static bool check_head(Text head, Error *err) {
  if (head.size == 0) {
    error_set(err, ERROR_EMPTY_FILE, "the file is empty");
    error_advise(err,
                 "either the capture was over protobuf's limit of 2 GiB, or the job was killed "
                 "before it wrote; capture fewer steps, and let the job stop the profiler");
    return false;
  }
  if (is_text(head)) return refuse_text(head, err);
  if (head.data[0] != '\n' && !check_signatures(head, err)) return false;
  const char *damage = text_mode_damage(head);
  if (!damage) return true;
  error_set(err, ERROR_SAVED_AS_TEXT, "the file was saved as text: %s", damage);
  error_advise(err, "this copy is unrecoverable; copy the original again in binary mode");
  return false;
}

bool check_not_foreign(Text head, const char *label, Error *err) {
  if (check_head(head, err)) return true;
  error_locate(err, "%s", label);
  return false;
}

bool source_check_not_foreign(Source *source, Error *err) {
  char *head = malloc(IDENTIFY_BYTES);
  if (!head) return fail_no_memory(err);
  const size_t size = source_size(source) < IDENTIFY_BYTES ? source_size(source) : IDENTIFY_BYTES;
  const bool ok = source_read(source, 0, head, size, err) &&
                  check_not_foreign((Text){head, size}, source_label(source), err);
  free(head);
  return ok;
}

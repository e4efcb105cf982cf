#include "source/expansion.h"

#include "source/identify.h"

enum { MAX_GIB = 16, MAX_RATIO = 1000 };

// Output below this is harmless, whatever its ratio.
static const uint64_t small_output = 1 << 20;

// Past this, the input is judged on what it has given so far, so that a bomb is refused early.
static const uint64_t large_output = 32 << 20;

static bool refuse(const Expansion *expansion, int limit, const char *unit, Error *err) {
  error_set(err, ERROR_TOO_LARGE, "%s: it expands past the limit of %d%s",
            source_label(expansion->input ? expansion->input->source : expansion->output), limit,
            unit);
  error_advise(err, "if you trust it, save it as a plain file: those have no limit");
  return false;
}

static bool passes_ratio(uint64_t output, uint64_t input) { return output / MAX_RATIO > input; }

bool expansion_has_room(const Expansion *expansion, uint64_t extra, Error *err) {
  const uint64_t size = source_size(expansion->output);
  if (extra > ((uint64_t)MAX_GIB << 30) - size) return refuse(expansion, MAX_GIB, " GiB", err);
  if (expansion->input && size + extra > small_output &&
      passes_ratio(size + extra, expansion->packed_size)) {
    return refuse(expansion, MAX_RATIO, "-fold", err);
  }
  return true;
}

bool expansion_write(void *expansion, Text bytes, Error *err) {
  Expansion *self = expansion;
  if (!expansion_has_room(self, bytes.size, err)) return false;
  buffer_add(&self->head, text_head(bytes, IDENTIFY_BYTES - self->head.size));
  if (self->head.failed) return fail_no_memory(err);

  const uint64_t size = source_size(self->output);
  if (size + bytes.size > large_output) {
    if (self->input && passes_ratio(size, self->input->position)) {
      return refuse(self, MAX_RATIO, "-fold", err);
    }
    if (size <= large_output &&
        !check_not_foreign(buffer_text(&self->head), source_label(self->output), err)) {
      return false;
    }
  }
  return source_append(self->output, bytes, err);
}

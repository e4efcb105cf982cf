#include "source/expansion.h"

#include "source/identify.h"

enum { MAX_GIB = 16, MAX_RATIO = 1000 };

// Output below this is harmless, whatever its ratio.
static const uint64_t small_output = 1 << 20;

// After each stretch of this much output, the input is judged on what it has given so far.
static const uint64_t stage_bytes = 32 << 20;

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

// gzip does not tell its size, and a bomb of 10 MB passes the limit only after 10 GB. So it is
// refused once its rest would pass the limit at the rate of the last stage. Deflate manages little
// more than the limit, so that takes a file that is almost all one repeat.
static bool is_heading_past_ratio(Expansion *expansion) {
  const Feed *input = expansion->input;
  const uint64_t used = input->position - expansion->stage_start;
  expansion->stage_start = input->position;
  const uint64_t rest = (input->end - input->position) * (stage_bytes / (used + 1));
  return passes_ratio(source_size(expansion->output) + rest, expansion->packed_size);
}

static bool check_stage(Expansion *expansion, Error *err) {
  if (expansion->is_gzip && is_heading_past_ratio(expansion)) {
    return refuse(expansion, MAX_RATIO, "-fold", err);
  }
  return check_not_foreign(buffer_text(&expansion->head), source_label(expansion->output), err);
}

bool expansion_write(void *expansion, Text bytes, Error *err) {
  Expansion *self = expansion;
  if (!expansion_has_room(self, bytes.size, err)) return false;
  buffer_add(&self->head, text_head(bytes, IDENTIFY_BYTES - self->head.size));
  if (self->head.failed) return fail_no_memory(err);

  const uint64_t size = source_size(self->output);
  if (size / stage_bytes != (size + bytes.size) / stage_bytes && !check_stage(self, err))
    return false;
  return source_append(self->output, bytes, err);
}

// The values that events, event types and planes carry.
#pragma once

#include "base/error.h"
#include "base/number.h"
#include "base/text.h"
#include "xspace/wire.h"

typedef struct Plane Plane;

typedef enum StatKind {
  STAT_ABSENT,
  STAT_EMPTY,  // Present, with no value.
  STAT_REAL,
  STAT_UINT,
  STAT_INT,
  STAT_TEXT,  // Stored in place, or as a reference.
  STAT_BYTES,
} StatKind;

typedef struct Stat {
  StatKind kind;
  // For a reference, its index in `plane->stat_names`: a dense id to cache by. The text then lives
  // as long as the profile. Otherwise 0, and the text lives as long as the bytes it was read from.
  uint32_t reference;
  union {
    double real;
    int64_t integer;  // The bits of a STAT_UINT too.
    Text text;
  };
} Stat;

static inline bool stat_is_integer(const Stat *stat) {
  return stat->kind == STAT_INT || stat->kind == STAT_UINT;
}

// Typed reads. A stat of another kind gives 0 or NO_TEXT.
static inline int64_t stat_integer(const Stat *stat) {
  return stat_is_integer(stat) ? stat->integer : 0;
}
static inline int64_t stat_signed(const Stat *stat) {
  return stat->kind == STAT_INT ? stat->integer : 0;
}
static inline double stat_real(const Stat *stat) {
  return stat->kind == STAT_REAL ? plausible_real(stat->real) : 0;
}
static inline Text stat_text(const Stat *stat) {
  return stat->kind == STAT_TEXT ? stat->text : NO_TEXT;
}
static inline Text stat_bytes(const Stat *stat) {
  return stat->kind == STAT_BYTES ? stat->text : NO_TEXT;
}

// Any number, as a double.
static inline double stat_number(const Stat *stat) {
  if (stat->kind == STAT_UINT) return (double)(uint64_t)stat->integer;
  return stat->kind == STAT_INT ? (double)stat->integer : stat_real(stat);
}

// The stats of an event, an event type or a plane, still encoded. A copy is an iterator.
typedef struct StatList {
  Wire wire;
  uint32_t tag;  // Of the stat fields; others are skipped.
} StatList;

// Decodes one XStat. On failure `message->pos` is at the malformed field.
bool stat_decode(const Plane *plane, Wire *message, uint32_t *name, Stat *stat);

// Takes the next stat off the list. `name` indexes `plane->stat_names`. The lists of planes and
// event types were checked on loading; that of an event may end early: see scan_stats_ended.
bool stat_next(const Plane *plane, StatList *list, uint32_t *name, Stat *stat);

// The last stat with that name, or STAT_ABSENT. For many look-ups use a StatPicker.
Stat stat_find(const Plane *plane, StatList list, const char *name);

// Picks stats of one plane by name, skipping the others undecoded. Immutable, so threads share it.
//   enum { HLO_OP, PROGRAM_ID, STAT_COUNT };
//   static const char *const names[] = {[HLO_OP] = "hlo_op", [PROGRAM_ID] = "program_id"};
enum { MAX_PICKED_STATS = 32 };

typedef struct StatPicker {
  const Plane *plane;
  size_t count;
  uint32_t known;      // Bit i: the plane has a stat named names[i] at all.
  uint8_t *slots;      // By index in `plane->stat_names`: 1 + the position in `names`, or 0.
  uint8_t by_id[128];  // The same by the file's own id, for the ids that take one byte.
} StatPicker;

// The plane must be loaded.
bool stat_picker_init(StatPicker *picker, const Plane *plane, const char *const *names,
                      size_t count, Error *err);
void stat_picker_free(StatPicker *picker);

// Fills `out[0..count)`; of two stats with one name the later wins.
void stat_pick(const StatPicker *picker, StatList list, Stat *out);

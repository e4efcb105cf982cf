// Planes and their lines. Only a plane's name is known until it is loaded.
#pragma once

#include "base/arena.h"
#include "base/buffer.h"
#include "base/lazy.h"
#include "base/map.h"
#include "xspace/stat.h"
#include "xspace/window.h"

typedef struct Profile Profile;

// An XEventMetadata: what the events of one name share.
typedef struct EventType {
  int64_t file_id;
  Text name;          // Never absent, and valid UTF-8, like all names here.
  Text display_name;  // Often empty.
  StatList stats;     // Over the whole message, so its other fields can be read from here too.
} EventType;

// About CHUNK_BYTES of a line's events: the unit of seeking and of parallel work.
enum { CHUNK_BYTES = 1 << 16 };

typedef struct Chunk {
  uint64_t offset;  // Of its first event. All of its events start within CHUNK_BYTES of it.
  uint32_t first_event;
} Chunk;

typedef struct Line {
  Plane *plane;
  uint64_t offset;  // Of the line's field. An offset in the file identifies a plane, line or event.
  Extent extent;
  int64_t file_id;
  int64_t display_id;
  Text name;
  Text display_name;
  int64_t timestamp_ns;
  int64_t duration_ps;
  int64_t origin_ps;  // Where its offsets count from, on the host's axis.
  uint32_t event_count;
  uint32_t chunk_count;
  Chunk *chunks;                // With a last entry that marks the end.
  struct LineIndexes *indexes;  // See event_index.h.
  Buffer names;                 // Holds both names.
  bool had_invalid_utf8;
} Line;

typedef enum PlaneKind {
  PLANE_OTHER,
  PLANE_HOST,         // "/host:CPU", with any suffix.
  PLANE_GPU,          // "/device:GPU:..."
  PLANE_TPU,          // "/device:TPU:..." and not a SparseCore.
  PLANE_SPARSE_CORE,  // "/device:TPU:N SparseCore M"
} PlaneKind;

// Maps a plane's own ids to indexes: directly while they are small, as they mostly are.
typedef struct IdMap {
  uint32_t *direct;
  size_t direct_count;
  IntMap others;
} IdMap;

// 0 for an unknown id.
static inline uint32_t id_map_get(const IdMap *map, uint64_t id) {
  if (__builtin_expect(id < map->direct_count, 1)) return map->direct[id];
  const uint32_t index = int_map_get(&map->others, id);
  return index == NO_INDEX ? 0 : index;
}

struct Plane {
  Profile *profile;
  uint64_t offset;  // Of the second byte of its field, so that 0 can stand for "none".
  Extent extent;
  Text name;
  PlaneKind kind;

  // The rest is valid after plane_load.
  int64_t file_id;
  Line *lines;
  size_t line_count;
  StatList stats;
  // Entry 0 of both is the empty one that unknown ids resolve to. A plane without lines has no
  // other types: those of "/host:metadata" hold whole programs (see programs.h).
  EventType *types;
  size_t type_count;
  Text *stat_names;  // Distinct.
  size_t stat_name_count;
  IdMap type_ids;
  IdMap stat_ids;
  bool had_invalid_utf8;

  struct PlaneState {
    Lazy lines_found;
    Lazy named;
    Lazy outlined;
    Lazy loaded;
    Buffer name;
    Extent dictionary;  // Covers every field that is not a line.
    size_t type_entries;
    size_t stat_name_entries;
    Interner stat_names;
    Arena arena;
  } state;
};

// Starts a zeroed plane from its field in the XSpace, reading no further than its name.
bool plane_init(Plane *plane, Profile *profile, Window *window, const FileField *field, Error *err);
void plane_free(Plane *plane);

// Reads the dictionaries and finds the events of each line, without decoding any. Thread-safe,
// and free after the first call.
bool plane_load(Plane *plane, Error *err);

// The cheap part of that: all but the contents of `lines`.
bool plane_load_names(Plane *plane, Error *err);

// Loads every plane of these kinds, on all cores.
#define PLANES_OF(kind) (1U << (kind))
#define ALL_PLANES (~0U)
bool planes_load(Profile *profile, unsigned kinds, Error *err);

static inline Stat plane_stat(const Plane *plane, const char *name) {
  return stat_find(plane, plane->stats, name);
}

// The value of a stat that refers to the stat name with this id.
static inline Stat plane_reference(const Plane *plane, uint64_t id) {
  const uint32_t name = id_map_get(&plane->stat_ids, id);
  return (Stat){.kind = STAT_TEXT, .reference = name, .text = plane->stat_names[name]};
}

// Its index in `stat_names`, or NO_INDEX.
static inline uint32_t plane_stat_name(const Plane *plane, Text name) {
  return interner_find(&plane->state.stat_names, name);
}

static inline bool plane_has_stat_name(const Plane *plane, const char *name) {
  return plane_stat_name(plane, text_from(name)) != NO_INDEX;
}

// The first line with that name, or NULL.
const Line *plane_line(const Plane *plane, const char *name);

// Whether an earlier run of XProf's preprocessing added the line. Its events repeat other lines'.
static inline bool line_is_derived(const Line *line) {
  return (uint32_t)line->file_id - 0xdeadbeefU <= 405;
}

// Whether it holds samples of performance counters, which are no work and may begin long before it.
static inline bool line_is_counters(const Line *line) { return text_is(line->name, "_counters_"); }

// The Unix time that was taken off all epoch-stamped lines to fit them on the axis, or 0.
bool profile_epoch_ns(Profile *profile, int64_t *out, Error *err);

// Adds the file, the plane and the line (which may be NULL) to an ERROR_CORRUPT, with advice.
void plane_locate_error(const Plane *plane, const Line *line, Error *err);

// What the events of each group say about serving.
#pragma once

#include "facts/serving/signs.h"
#include "facts/timeline/groups.h"

// Of several events that tell the same thing, the last of the highest rank counts.
typedef struct Ranked {
  int64_t value;
  int rank;  // 0 while there is none.
} Ranked;

typedef struct PhaseSpan {
  int64_t start_ps;
  int64_t end_ps;
  RequestPhase phase;
} PhaseSpan;

typedef ARRAY(PhaseSpan) PhaseSpans;

typedef struct Sighting {
  int64_t group;
  int64_t start_ps;  // Over all of its host events. As in XProf, 0 is "none yet".
  int64_t end_ps;
  unsigned request_kinds;  // A bit for each.
  Text model;
  int model_rank;
  Ranked batch_start_ps;
  int64_t batch_end_ps;
  Ranked size;
  Ranked padding;
  int64_t padded_size;

  Ranked schedule_ps;
  Ranked concat_ps;
  Ranked execute_ps;
  Ranked enqueue_ps;
  Ranked complete_ps;
  PhaseSpans spans;

  ARRAY(Text) tensors;
  int64_t tensors_ps;
  bool has_unknown_tensor;
  ARRAY(uint64_t) programs;
} Sighting;

typedef struct Sightings {
  ARRAY(Sighting) list;
  IntMap by_group;
  RequestKind request_kind;
  Interner texts;
} Sightings;

// Finds nothing on a host that cannot be a server.
bool sightings_read(Sightings *sightings, const Groups *groups, Error *err);

// NULL if the group has no host event.
Sighting *sighting_of(const Sightings *sightings, int64_t group);

void sightings_free(Sightings *sightings);

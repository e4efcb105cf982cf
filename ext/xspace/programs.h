// The HLO protos in a profile's "/host:metadata" plane: where they are, not what they hold.
#pragma once

#include "xspace/profile.h"

// In SQL it is unsigned decimal text, or NULL.
typedef struct ProgramId {
  uint64_t value;
  bool known;
} ProgramId;

typedef struct Program {
  ProgramId id;
  Text name;     // "module(id)"
  Extent proto;  // The serialized HloProto, in `profile->source`.
} Program;

typedef struct Programs {
  ARRAY(Program) list;  // Ascending by id, each id once.
  IntMap by_id;         // Into `list`.
  Arena arena;
} Programs;

const Programs *programs_of(Profile *profile, Error *err);

// Reads the id from a name like "module(id)".
bool program_id_in_name(Text name, uint64_t *id);

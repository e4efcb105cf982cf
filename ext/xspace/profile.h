// One host's XSpace. Immutable to its users, and shared by all connections of the process.
#pragma once

#include "base/array.h"
#include "xspace/plane.h"

struct Profile {
  Source *source;
  Plane *planes;  // In file order.
  size_t plane_count;
  ARRAY(Text) hostnames;
  ARRAY(Text) errors;
  ARRAY(Text) warnings;
  _Atomic(struct FactSlot *) facts;  // See fact.h.

  atomic_size_t references;
  Arena arena;
};

// Opens a file, or takes another reference to it if the process has it open unchanged.
// With `salvage`, a file that is cut short keeps its whole planes.
Profile *profile_open(const char *path, bool salvage, Error *err);
Profile *profile_from_bytes(Text bytes, const char *label, bool salvage, Error *err);

void profile_retain(Profile *profile);
void profile_release(Profile *profile);

// The first plane with that name, or NULL.
Plane *profile_plane(const Profile *profile, const char *name);
bool profile_has_plane(const Profile *profile, PlaneKind kind);

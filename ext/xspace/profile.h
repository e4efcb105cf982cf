// One host's XSpace. Immutable to its users, and shared by all connections of the process.
#pragma once

#include "base/array.h"
#include "base/os_file.h"
#include "xspace/plane.h"

typedef ARRAY(Text) Notes;

struct Profile {
  Source *source;
  Plane *planes;  // In file order.
  size_t plane_count;
  Notes hostnames;
  Notes errors;
  Notes warnings;
  Error damage;  // Why a salvaged profile is incomplete; its code is ERROR_NONE if it is whole.
  _Atomic(struct FactSlot *) facts;  // See fact.h.

  struct ProfileState {
    Arena arena;
    size_t references;
    const char *path;  // NULL unless others can find it by `file`.
    FileInfo file;
    Profile *next_shared;
  } state;
};

#define HOW_TO_SALVAGE "pass --salvage, or call xprof_open(path, NULL, '{\"salvage\": true}')"

// Opens a file, or takes another reference to it if the process has it open unchanged. The path is
// absolute, or "-". With `salvage`, a file that is cut short keeps its whole planes.
Profile *profile_open(const char *path, bool salvage, Error *err);
Profile *profile_from_bytes(Text bytes, const char *label, bool salvage, Error *err);

// Says what to do about a file that is cut short or damaged after so many planes.
void advise_on_damage(Error *damage, size_t whole_planes);

void profile_retain(Profile *profile);
void profile_release(Profile *profile);

// The first plane with that name, or NULL.
Plane *profile_plane(const Profile *profile, const char *name);
bool profile_has_plane(const Profile *profile, PlaneKind kind);

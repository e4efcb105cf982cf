#include "xspace/profile.h"

#include "source/folders.h"
#include "source/unpack.h"
#include "xspace/fact.h"
#include "xspace/lone_program.h"
#include "xspace/merge/merge.h"
#include "xspace/space.h"

enum { MAX_NOTE_BYTES = 4096, SHARED_BUCKETS = 256 };

// The open files of the process. The lock also guards every profile's reference count.
static struct {
  Lock lock;
  Profile *buckets[SHARED_BUCKETS];
} shared;

static void profile_free(Profile *profile) {
  facts_free(profile);
  for (size_t i = 0; i < profile->plane_count; i++) plane_free(&profile->planes[i]);
  free(profile->planes);
  array_free(&profile->hostnames);
  array_free(&profile->errors);
  array_free(&profile->warnings);
  arena_free(&profile->state.arena);
  source_close(profile->source);
  free(profile);
}

static bool read_note(Profile *profile, Window *window, FileField field, Error *err) {
  Notes *notes = &profile->hostnames;
  if (field.tag == SPACE_ERROR) notes = &profile->errors;
  if (field.tag == SPACE_WARNING) notes = &profile->warnings;
  if (field.value > MAX_NOTE_BYTES) field.payload.end = field.payload.start + MAX_NOTE_BYTES;
  Text text;
  if (!window_read(window, field.payload, &text, err)) return false;
  return (arena_keep(&profile->state.arena, &text) && array_push(notes, text)) ||
         fail_no_memory(err);
}

static bool read_space(Profile *profile, Window *window, const Space *space, Error *err) {
  for (size_t i = 0; i < space->notes.count; i++) {
    if (!read_note(profile, window, space->notes.items[i], err)) return false;
  }
  profile->planes = alloc_zeroed(space->planes.count, sizeof *profile->planes);
  if (!profile->planes) return fail_no_memory(err);
  for (size_t i = 0; i < space->planes.count; i++) {
    Plane *plane = &profile->planes[profile->plane_count++];
    if (!plane_init(plane, profile, window, &space->planes.items[i], err)) return false;
  }
  return true;
}

void advise_on_damage(Error *damage, size_t whole_planes) {
  const char *again = damage->code == ERROR_TRUNCATED
                          ? "copy the file again, once the profiler has finished writing it"
                          : "copy the file again";
  if (whole_planes) {
    error_advise(damage, "%s; to read the planes that are whole (%zu), " HOW_TO_SALVAGE, again,
                 whole_planes);
  } else {
    error_advise(damage, "%s; none of its planes is whole, so there is nothing to salvage", again);
  }
}

// Decides what becomes of a file that is whole only up to `damage`.
static bool accept_damage(const Error *damage, bool salvage, size_t whole_planes, Error *err) {
  if (salvage && whole_planes) return true;
  *err = *damage;
  advise_on_damage(err, whole_planes);
  return false;
}

static bool is_damage(const Error *err) {
  return err->code == ERROR_TRUNCATED || err->code == ERROR_CORRUPT;
}

// Combines the container's damage, if any, with what `problem` found in its contents.
static bool note_problem(Error *damage, Error *problem, Error *err) {
  if (problem->code == ERROR_TRUNCATED && damage->code == ERROR_TRUNCATED) {
    error_locate(problem, "%s", damage->message);
    *damage = *problem;
    return true;
  }
  const bool may_follow_damage =
      problem->code == ERROR_EMPTY_FILE ||
      (problem->code == ERROR_NOT_XSPACE && damage->code == ERROR_CORRUPT);
  if (damage->code && (may_follow_damage || is_damage(problem))) return true;
  *(is_damage(problem) ? damage : err) = *problem;
  return is_damage(problem);
}

static bool read_profile(Profile *profile, uint64_t size, bool salvage, Error *err) {
  Window window = {.source = profile->source};
  Space space = {0};
  Error problem;
  Error *damage = &profile->damage;
  const bool ok = (space_read(&window, (Extent){0, size}, &space, &problem) ||
                   note_problem(damage, &problem, err)) &&
                  (!damage->code || accept_damage(damage, salvage, space.planes.count, err)) &&
                  read_space(profile, &window, &space, err);
  space_free(&space);
  window_free(&window);
  return ok;
}

static Profile *profile_from(Unpacked *unpacked, bool salvage, Error *err) {
  Profile *profile = calloc(1, sizeof *profile);
  if (!profile) {
    (void)fail_no_memory(err);
    return NULL;
  }
  profile->state.references = 1;
  profile->damage = unpacked->damage;
  uint64_t size = unpacked->records.count ? unpacked->records.items[0] : 0;
  if (unpacked->records.count > 1) {
    profile->source = merge_records(unpacked->source, &unpacked->records, err);
    if (profile->source) size = source_size(profile->source);
  } else {
    profile->source = unpacked->source;
    unpacked->source = NULL;
  }
  if (profile->source && read_profile(profile, size, salvage, err)) return profile;
  profile_free(profile);
  return NULL;
}

Profile *profile_from_bytes(Text bytes, const char *label, bool salvage, Error *err) {
  Unpacked unpacked = {0};
  Profile *profile =
      unpack_bytes(bytes, label, &unpacked, err) ? profile_from(&unpacked, salvage, err) : NULL;
  unpacked_free(&unpacked);
  return profile;
}

static Profile *profile_from_path(const char *path, bool salvage, Error *err) {
  Unpacked unpacked = {0};
  Profile *profile = unpack_path(path, &unpacked, err) && wrap_if_lone_program(path, &unpacked, err)
                         ? profile_from(&unpacked, salvage, err)
                         : NULL;
  unpacked_free(&unpacked);
  if (!profile && err->code == ERROR_UNREADABLE && !err->advice[0]) {
    error_advise(err, ADVICE_ON_ACCESS);
  }
  if (!profile && err->code == ERROR_NOT_FOUND) {
    error_advise(err, "it is a link that leads nowhere, or it has just been removed");
  }
  return profile;
}

static Profile **bucket_of(const FileInfo *file) {
  return &shared.buckets[hash_int(file->id.number) % SHARED_BUCKETS];
}

// The path counts too: it is in every message, and the pool finds the file by it again.
// The caller holds the lock.
static Profile *retain_shared(const char *path, const FileInfo *file) {
  for (Profile *profile = *bucket_of(file); profile; profile = profile->state.next_shared) {
    struct ProfileState *state = &profile->state;
    if (file_is_unchanged(&state->file, file) && state->file.touched_ns == file->touched_ns &&
        strcmp(state->path, path) == 0) {
      state->references++;
      return profile;
    }
  }
  return NULL;
}

// Offers a new profile to others, or trades it for the one that another thread offered meanwhile.
static Profile *share(Profile *profile, const char *path, const FileInfo *file, Error *err) {
  profile->state.file = *file;
  profile->state.path = string_in(&profile->state.arena, text_from(path));
  if (!profile->state.path) {
    profile_free(profile);
    (void)fail_no_memory(err);
    return NULL;
  }
  lock_acquire(&shared.lock);
  Profile *earlier = retain_shared(path, file);
  if (!earlier) {
    profile->state.next_shared = *bucket_of(file);
    *bucket_of(file) = profile;
  }
  lock_release(&shared.lock);
  if (!earlier) return profile;
  profile_free(profile);
  return earlier;
}

Profile *profile_open(const char *path, bool salvage, Error *err) {
  FileInfo file;
  Error reported_on_opening;
  if (strcmp(path, STANDARD_INPUT_PATH) == 0 || !path_info(path, &file, &reported_on_opening) ||
      file.kind != FILE_REGULAR) {
    return profile_from_path(path, salvage, err);
  }
  lock_acquire(&shared.lock);
  Profile *profile = retain_shared(path, &file);
  lock_release(&shared.lock);
  if (profile) return profile;
  profile = profile_from_path(path, salvage, err);
  // What was salvaged is not for those who want all or nothing.
  return profile && !profile->damage.code ? share(profile, path, &file, err) : profile;
}

void profile_retain(Profile *profile) {
  lock_acquire(&shared.lock);
  profile->state.references++;
  lock_release(&shared.lock);
}

void profile_release(Profile *profile) {
  if (!profile) return;
  lock_acquire(&shared.lock);
  const bool last = --profile->state.references == 0;
  if (last && profile->state.path) {
    Profile **link = bucket_of(&profile->state.file);
    while (*link != profile) link = &(*link)->state.next_shared;
    *link = profile->state.next_shared;
  }
  lock_release(&shared.lock);
  if (last) profile_free(profile);
}

Plane *profile_plane(const Profile *profile, const char *name) {
  for (size_t i = 0; i < profile->plane_count; i++) {
    if (text_is(profile->planes[i].name, name)) return &profile->planes[i];
  }
  return NULL;
}

bool profile_has_plane(const Profile *profile, PlaneKind kind) {
  for (size_t i = 0; i < profile->plane_count; i++) {
    if (profile->planes[i].kind == kind) return true;
  }
  return false;
}

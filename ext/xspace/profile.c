#include "xspace/profile.h"

#include "xspace/fact.h"

static bool read_fields(Profile *profile, Window *window, Error *err) {
  ARRAY(FileField) planes = {0};
  bool ok = true;
  for (Extent rest = {0, source_size(profile->source)}; ok && rest.start < rest.end;) {
    FileField field;
    ok = window_field(window, &rest, &field, err);
    if (ok && field.tag == WIRE_TAG(1, WIRE_BYTES)) {
      ok = array_push(&planes, field) || fail_no_memory(err);
    }
  }
  profile->planes = alloc_zeroed(planes.count, sizeof *profile->planes);
  ok = ok && (profile->planes || fail_no_memory(err));
  for (size_t i = 0; ok && i < planes.count; i++) {
    profile->plane_count++;
    ok = plane_init(&profile->planes[i], profile, window, &planes.items[i], err);
  }
  array_free(&planes);
  return ok;
}

static Profile *profile_from_source(Source *source, Error *err) {
  if (!source) return NULL;
  Profile *profile = calloc(1, sizeof *profile);
  if (!profile) {
    source_close(source);
    (void)fail_no_memory(err);
    return NULL;
  }
  profile->source = source;
  atomic_init(&profile->references, 1);
  Window window = {.source = source};
  const bool ok = read_fields(profile, &window, err);
  window_free(&window);
  if (ok) return profile;
  error_locate(err, "%s", source_label(source));
  profile_release(profile);
  return NULL;
}

Profile *profile_open(const char *path, bool salvage, Error *err) {
  (void)salvage;
  return profile_from_source(source_open(path, err), err);
}

Profile *profile_from_bytes(Text bytes, const char *label, bool salvage, Error *err) {
  (void)salvage;
  return profile_from_source(source_from_bytes(bytes, label, err), err);
}

void profile_retain(Profile *profile) { atomic_fetch_add(&profile->references, 1); }

void profile_release(Profile *profile) {
  if (!profile || atomic_fetch_sub(&profile->references, 1) > 1) return;
  facts_free(profile);
  for (size_t i = 0; i < profile->plane_count; i++) plane_free(&profile->planes[i]);
  free(profile->planes);
  source_close(profile->source);
  free(profile);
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

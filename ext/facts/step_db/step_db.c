#include "facts/step_db/step_db.h"

#include "facts/step_db/sources.h"
#include "xspace/fact.h"

static bool build(Profile *profile, void *fact, Error *err) {
  StepDb *db = fact;
  const Groups *groups = groups_of(profile, err);
  if (!groups) return false;
  if (!groups->any) return true;
  if (profile_has_plane(profile, PLANE_TPU) || profile_has_plane(profile, PLANE_SPARSE_CORE)) {
    return add_tpu_steps(profile, groups, db, err);
  }
  Drafts drafts = {0};
  const bool drafted = profile_has_plane(profile, PLANE_GPU)
                           ? draft_gpu_steps(profile, groups, &drafts, err)
                           : draft_host_steps(profile, groups, &drafts, &db->arena, err);
  const bool ok = drafted && drafts_finish(&drafts, db, err);
  drafts_free(&drafts);
  return ok;
}

static void destroy(void *fact) {
  StepDb *db = fact;
  array_free(&db->steps);
  array_free(&db->cores);
  arena_free(&db->arena);
}

const StepDb *step_db_of(Profile *profile, Error *err) {
  static const FactKind kind = {sizeof(StepDb), build, destroy};
  return fact_get(profile, &kind, err);
}

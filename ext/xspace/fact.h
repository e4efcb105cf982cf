// Something computed from one profile: built once, on first use, and kept as long as the profile.
//
//   static const FactKind kernels_fact = {sizeof(Kernels), build, destroy};
//   const Kernels *kernels_of(Profile *p, Error *err) { return fact_get(p, &kernels_fact, err); }
#pragma once

#include "xspace/profile.h"

typedef struct FactKind {
  size_t size;
  // Fills a zeroed fact. It may get other facts, but not in a cycle.
  bool (*build)(Profile *profile, void *fact, Error *err);
  // Frees what the fact owns; also after a failed build. May be NULL.
  void (*destroy)(void *fact);
} FactKind;

// Thread-safe. NULL on failure.
void *fact_get(Profile *profile, const FactKind *kind, Error *err);

void facts_free(Profile *profile);

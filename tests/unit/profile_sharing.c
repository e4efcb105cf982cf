#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/parallel.h"
#include "support/unit.h"
#include "xspace/profile.h"

enum { OPENERS = 16 };

// An XSpace of one plane, "/host:CPU".
static const char space[] = "\x0a\x0b\x12\x09/host:CPU";

typedef struct Opening {
  char path[32];
  Profile *profiles[OPENERS];
} Opening;

static void append_plane(const char *path) {
  FILE *file = fopen(path, "ab");
  CHECK(file);
  const bool written = fputs(space, file) >= 0;
  CHECK(fclose(file) == 0 && written);
}

static bool open_one(void *context, size_t index, Error *err) {
  Opening *opening = context;
  opening->profiles[index] = profile_open(opening->path, false, err);
  return opening->profiles[index];
}

TEST(a_file_is_parsed_once_until_it_changes) {
  Opening opening = {"/tmp/xprof-test-XXXXXX"};
  CHECK(close(mkstemp(opening.path)) == 0);
  append_plane(opening.path);
  Error err;
  CHECK(parallel_for(OPENERS, open_one, &opening, &err));
  append_plane(opening.path);
  Profile *longer = profile_open(opening.path, false, &err);
  CHECK(unlink(opening.path) == 0);

  CHECK(longer);
  CHECK_INT(longer->plane_count, 2);
  for (size_t i = 1; i < OPENERS; i++) {
    CHECK(opening.profiles[i] == opening.profiles[0]);
    profile_release(opening.profiles[i]);
  }
  CHECK_INT(opening.profiles[0]->plane_count, 1);
  profile_release(opening.profiles[0]);
  profile_release(longer);
}

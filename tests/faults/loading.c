// Memory runs out while the extension loads.
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "faults/support/sweep.h"
#include "support/unit.h"

enum { LAST_ALLOCATIONS = 48 };

#define LOAD "SELECT load_extension('" EXTENSION "')"

static size_t allocations, first_failure;

static bool run_out(void) { return allocations++ >= first_failure; }

static Answer ask_until(sqlite3 *db, const char *sql, size_t failure) {
  allocations = 0;
  first_failure = failure;
  inject_start(ALLOCATION, run_out);
  const Answer answer = client_ask(db, sql);
  inject_stop();
  return answer;
}

// Closing calls the destructor of all that was registered.
static bool load_and_close(size_t failure) {
  sqlite3 *db = client_connect_bare();
  ask_until(db, LOAD, failure);
  return sqlite3_close(db) == SQLITE_OK;
}

// Each try has its own process, which would otherwise keep the library from the one before.
TEST(a_half_registered_library_is_not_unloaded) {
  CHECK(load_and_close(SIZE_MAX));
  for (size_t failure = allocations - LAST_ALLOCATIONS; failure < allocations; failure += 4) {
    const pid_t child = fork();
    if (child == 0) _exit(load_and_close(failure) ? EXIT_SUCCESS : EXIT_FAILURE);
    int status = 0;
    CHECK(child > 0 && waitpid(child, &status, 0) == child);
    CHECK_INT(status, 0);
  }
}

TEST(a_load_gives_every_name_or_an_error) {
  const char *names =
      "SELECT name FROM sqlite_temp_master UNION SELECT name FROM pragma_module_list"
      " WHERE name GLOB 'xprof*' UNION SELECT name FROM pragma_function_list";
  CHECK(sweep((Sweep){ALLOCATION, .sql = names, .loads = true}));
}

TEST(loading_again_keeps_the_runs) {
  CHECK(sweep((Sweep){ALLOCATION, "cpu", "SELECT run FROM xprof_runs", .loads = true}));
}

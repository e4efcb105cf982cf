#include "faults/support/sweep.h"

#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

#include "faults/support/sites.h"
#include "support/unit.h"

enum { MAX_FAULTS = 1 << 20, LATE_VISIT = 30, MAX_LATE_CHECKS = 4 };

// Frames that tell places apart. All reads and most checks end in the same few.
enum { ALLOCATION_DEPTH = 6, READ_DEPTH = 11 };

// The points that fail, numbered from 0 in the order that a query reaches them.
typedef struct Fault {
  size_t first, last;
} Fault;

// What the hooks share.
static struct {
  sqlite3 *db;
  bool tries_all;
  int site_depth;
  size_t reached;
  Fault faults[MAX_FAULTS];
  size_t fault_count;
  Fault current;
} hooks;

static void add_fault(size_t first, size_t last) {
  if (hooks.fault_count < MAX_FAULTS) hooks.faults[hooks.fault_count++] = (Fault){first, last};
}

static bool choose(void) {
  const size_t number = hooks.reached++;
  const bool all = hooks.tries_all;
  const size_t visit = all ? 0 : sites_visit(hooks.site_depth);
  if (all || visit == 1 || visit == LATE_VISIT) add_fault(number, number);
  if (all || visit == 2) add_fault(number, SIZE_MAX);
  return false;
}

static bool strike(void) {
  const size_t number = hooks.reached++;
  return number >= hooks.current.first && number <= hooks.current.last;
}

static bool interrupt(void) {
  if (strike()) sqlite3_interrupt(hooks.db);
  return false;
}

static Answer ask(const Sweep *sweep) {
  // SQLite has one status for any load that fails.
  if (sweep->loads && sqlite3_load_extension(hooks.db, EXTENSION, NULL, NULL) != SQLITE_OK) {
    return (Answer){SQLITE_NOMEM, .message = "the load failed"};
  }
  return client_ask(hooks.db, sweep->sql);
}

static Answer ask_with_hook(const Sweep *sweep, Hook hook) {
  hooks.db = sweep->loads && !sweep->path ? client_connect_bare() : client_open(sweep->path);
  hooks.reached = 0;
  inject_start(sweep->point, hook);
  const Answer answer = ask(sweep);
  inject_stop();
  return answer;
}

static bool is_error_of(const Sweep *sweep, const Answer *answer) {
  if (sweep->point == INTERRUPT_CHECK) return answer->status == SQLITE_INTERRUPT;
  if (sweep->point == TRANSFER) return strstr(answer->message, strerror(EIO));
  return answer->status == SQLITE_NOMEM;
}

static bool complain(const Sweep *sweep, const char *when, const Answer *answer) {
  printf("%s on %s, %s a %s fault at point %zu: %zu rows, %s\n", sweep->sql,
         sweep->path ? sweep->path : "no run", when,
         hooks.current.last == SIZE_MAX ? "lasting" : "single", hooks.current.first, answer->rows,
         answer->status == SQLITE_OK ? "but not the usual ones" : answer->message);
  return false;
}

static bool survives(const Sweep *sweep, const Answer *usual, Fault fault) {
  const bool interrupts = sweep->point == INTERRUPT_CHECK;
  hooks.current = fault;
  const Answer struck = ask_with_hook(sweep, interrupts ? interrupt : strike);
  const size_t later_points = hooks.reached - fault.first;
  const Answer again = ask(sweep);
  CHECK_INT(sqlite3_close(hooks.db), SQLITE_OK);
  // A failure may be got round, but an interrupt must end the work.
  const bool as_promised = interrupts
                               ? is_error_of(sweep, &struck) && later_points <= MAX_LATE_CHECKS
                               : is_error_of(sweep, &struck) || answers_agree(&struck, usual);
  if (!as_promised) return complain(sweep, "with", &struck);
  return answers_agree(&again, usual) || complain(sweep, "after", &again);
}

static size_t count_open_files(void) {
  DIR *folder = opendir("/proc/self/fd");
  CHECK(folder);
  size_t count = 0;
  while (readdir(folder)) count++;
  CHECK_INT(closedir(folder), 0);
  return count;
}

size_t sweep(Sweep sweep) {
  sites_prepare();
  client_use_threads("1");  // So that the points come in one order.
  const size_t open_files = count_open_files();
  hooks.fault_count = 0;
  hooks.site_depth = sweep.point == ALLOCATION ? ALLOCATION_DEPTH : READ_DEPTH;
  // The first load has SQLite parse every view, with far too many allocations to try them all.
  hooks.tries_all = getenv("XPROF_FAULTS") && (sweep.path || !sweep.loads);
  const Answer usual = ask_with_hook(&sweep, choose);
  CHECK_INT(sqlite3_close(hooks.db), SQLITE_OK);
  CHECK_STRING(usual.message, "");

  size_t survived = 0;
  for (size_t i = 0; i < hooks.fault_count; i++)
    survived += survives(&sweep, &usual, hooks.faults[i]);
  CHECK_INT(survived, hooks.fault_count);
  CHECK_INT(count_open_files(), open_files);
  return hooks.fault_count;
}

void sweep_tables(Point point) {
  static const char *const paths[] = {"tpu", "gpu", "cpu", "serving", "slice", "unsorted", NULL};
  size_t tried = 0;
  for (const char *const *path = paths; *path; path++) {
    for (const char *const *sql = client_queries(); *sql; sql++) {
      tried += sweep((Sweep){point, *path, *sql});
    }
  }
  printf("%zu faults in reading tables\n", tried);
  CHECK(tried > 0);
}

#define OPEN(arguments) "SELECT xprof_open(" arguments "); SELECT host, name FROM xprof_planes"

void sweep_opening(Point point) {
  static const char *const queries[] = {
      OPEN("'tpu'"),
      OPEN("'gzip'"),
      OPEN("'riegeli'"),
#ifdef XPROF_WITH_BROTLI
      OPEN("'brotli'"),
#endif
#ifdef XPROF_WITH_ZSTD
      OPEN("'zstd'"),
#endif
      OPEN("'tpu/../[cg]pu/**/*.pb', 'pattern'"),
      OPEN("'unsorted', 'chosen', '{\"hosts\": [\"*1\"]}'"),
      OPEN("'jit_step.hlo_proto.pb'"),
      OPEN("x'0a0b12092f686f73743a435055', 'blob'") "; SELECT xprof_close('blob')",
      NULL,
  };
  size_t tried = 0;
  for (const char *const *sql = queries; *sql; sql++) tried += sweep((Sweep){point, NULL, *sql});
  printf("%zu faults in opening\n", tried);
  CHECK(tried > 0);
}

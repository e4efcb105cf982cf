// What must hold with several threads. `./dev test --threads` runs this under ThreadSanitizer.
#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>

#include "faults/support/client.h"
#include "faults/support/inject.h"
#include "support/unit.h"

enum { VISITORS = 3 };

// With one thread and one connection.
static const Answer *usual_answers(void) {
  static Answer answers[MAX_QUERIES];
  static bool known;
  if (known) return answers;
  client_use_threads("1");
  sqlite3 *db = client_open("long");
  for (size_t i = 0; client_queries()[i]; i++) answers[i] = client_ask(db, client_queries()[i]);
  CHECK_INT(sqlite3_close(db), SQLITE_OK);
  known = true;
  return answers;
}

// The first query that gives other rows than usual, or "".
static const char *first_difference(sqlite3 *db, const Answer *usual) {
  const char *const *queries = client_queries();
  for (size_t i = 0; queries[i]; i++) {
    const Answer answer = client_ask(db, queries[i]);
    if (!answers_agree(&answer, &usual[i])) return queries[i];
  }
  return "";
}

static atomic_size_t thread_starts;

static bool count_start(void) {
  thread_starts++;
  return false;
}

static bool refuse_most_starts(void) { return thread_starts++ % 3 != 2; }

static void check_five_threads(Hook at_thread_start) {
  const Answer *usual = usual_answers();
  client_use_threads("5");
  thread_starts = 0;
  inject_start(THREAD_START, at_thread_start);
  sqlite3 *db = client_open("long");
  const char *difference = first_difference(db, usual);
  inject_stop();
  CHECK_INT(sqlite3_close(db), SQLITE_OK);
  CHECK_STRING(difference, "");
  CHECK(thread_starts > 0);
}

TEST(five_threads_give_the_rows_of_one) { check_five_threads(count_start); }

TEST(work_goes_on_without_the_threads_that_do_not_start) { check_five_threads(refuse_most_starts); }

static bool fail_some_reads(void) {
  enum { PERIOD = 13 };
  static atomic_size_t reads;
  return ++reads % PERIOD == 0;
}

TEST(a_failure_in_one_thread_ends_the_others_and_leaves_nothing_half_made) {
  const Answer *usual = usual_answers();
  client_use_threads("5");
  sqlite3 *db = client_open("long");
  size_t failures = 0;
  inject_start(TRANSFER, fail_some_reads);
  for (size_t i = 0; client_queries()[i]; i++) {
    const Answer answer = client_ask(db, client_queries()[i]);
    if (answers_agree(&answer, &usual[i])) continue;
    CHECK(strstr(answer.message, strerror(EIO)));
    failures++;
  }
  inject_stop();
  CHECK(failures > 0);
  CHECK_STRING(first_difference(db, usual), "");
  CHECK_INT(sqlite3_close(db), SQLITE_OK);
}

typedef struct Visitor {
  pthread_t thread;
  sqlite3 *db;
  const Answer *usual;
  const char *difference;
} Visitor;

static void *visit(void *argument) {
  Visitor *visitor = argument;
  client_ask(visitor->db, "SELECT xprof_open('long', 'run')");
  visitor->difference = first_difference(visitor->db, visitor->usual);
  sqlite3_close(visitor->db);
  return NULL;
}

TEST(connections_share_one_profile) {
  Visitor visitors[VISITORS];
  for (size_t i = 0; i < VISITORS; i++) {
    visitors[i] = (Visitor){.db = client_connect(), .usual = usual_answers()};
  }
  client_use_threads("3");
  for (size_t i = 0; i < VISITORS; i++) {
    CHECK_INT(pthread_create(&visitors[i].thread, NULL, visit, &visitors[i]), 0);
  }
  for (size_t i = 0; i < VISITORS; i++) CHECK_INT(pthread_join(visitors[i].thread, NULL), 0);
  for (size_t i = 0; i < VISITORS; i++) CHECK_STRING(visitors[i].difference, "");
}

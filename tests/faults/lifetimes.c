// Runs, the library and the process come and go while the extension is in use.
#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "faults/support/client.h"
#include "faults/support/inject.h"
#include "support/unit.h"

enum { LOADS = 10, DEADLOCK_SECONDS = 120 };

#define SUMS "SELECT * FROM xprof_fact_event_sums"

static Answer ask_anew(const char *path, const char *sql) {
  sqlite3 *db = client_open(path);
  const Answer answer = client_ask(db, sql);
  CHECK_INT(sqlite3_close(db), SQLITE_OK);
  return answer;
}

static void check_cursor_outlives(const char *path, const char *sql, const char *interference) {
  const Answer usual = ask_anew(path, sql);
  if (usual.rows == 0) return;
  sqlite3 *db = client_open(path);
  sqlite3_stmt *cursor = NULL;
  CHECK_INT(sqlite3_prepare_v2(db, sql, -1, &cursor, NULL), SQLITE_OK);
  Answer answer = {0};
  client_read(cursor, 1, &answer);
  CHECK_INT(client_ask(db, interference).status, SQLITE_OK);
  client_read(cursor, SIZE_MAX, &answer);
  sqlite3_finalize(cursor);
  CHECK_INT(sqlite3_close(db), SQLITE_OK);
  // Any other query starts more scans, or calls a function, and those see the change.
  const bool is_one_scan = sqlite3_strglob("SELECT [*] FROM *", sql) == 0 && !strstr(sql, "WHERE");
  if (is_one_scan && !answers_agree(&answer, &usual)) {
    unit_fail(__FILE__, __LINE__, "%s changed under %s", sql, interference);
  }
}

TEST(a_cursor_finishes_a_run_that_is_closed_or_replaced) {
  for (const char *const *sql = client_queries(); *sql; sql++) {
    check_cursor_outlives("unsorted", *sql, "SELECT xprof_close('run')");
    check_cursor_outlives("cpu", *sql, "SELECT xprof_open('gpu', 'run')");
  }
}

static void copy_file(const char *from, const char *to) {
  FILE *in = fopen(from, "rb");
  FILE *out = fopen(to, "wb");
  CHECK(in && out);
  char bytes[BUFSIZ];
  for (size_t size; (size = fread(bytes, 1, sizeof bytes, in));) {
    CHECK_INT(fwrite(bytes, 1, size, out), size);
  }
  CHECK(fclose(in) == 0 && fclose(out) == 0);
}

TEST(a_file_is_cut_short_under_a_cursor) {
  copy_file("long/host0.xplane.pb", "shrinking");
  sqlite3 *db = client_open("shrinking");
  sqlite3_stmt *cursor = NULL;
  CHECK_INT(sqlite3_prepare_v2(db, "SELECT * FROM xprof_events", -1, &cursor, NULL), SQLITE_OK);
  Answer answer = {0};
  client_read(cursor, 1, &answer);
  CHECK_INT(truncate("shrinking", 1000), 0);
  client_read(cursor, SIZE_MAX, &answer);
  sqlite3_finalize(cursor);
  CHECK_INT(sqlite3_close(db), SQLITE_OK);
  CHECK_INT(unlink("shrinking"), 0);
  CHECK(strstr(answer.message, "the file was cut short after it was opened [changed]"));
}

// What an unloaded library has left allocated is a leak to the sanitizer.
TEST(the_library_unloads_with_its_last_connection) {
  client_use_threads("3");
  for (int i = 0; i < LOADS; i++) {
    CHECK(ask_anew(i % 2 ? "gzip" : "long", SUMS).rows > 0);
    CHECK(!dlopen(EXTENSION, RTLD_NOW | RTLD_NOLOAD));
  }
}

// Two pipes hold a thread in the middle of a read, with its locks, until the test lets it go.
static int has_paused[2], may_resume[2];

static bool pause_once(void) {
  char byte = 0;
  inject_stop();
  return write(has_paused[1], &byte, 1) != 1 || read(may_resume[0], &byte, 1) != 1;
}

typedef struct Asker {
  sqlite3 *db;
  Answer answer;
} Asker;

static void *ask_for_sums(void *argument) {
  Asker *asker = argument;
  asker->answer = client_ask(asker->db, SUMS);
  return NULL;
}

static bool child_gets(sqlite3 *db, const Answer *usual) {
  const pid_t child = fork();
  if (child == 0) {
    alarm(DEADLOCK_SECONDS);
    client_use_threads("3");
    const Answer answer = client_ask(db, SUMS);
    _exit(answers_agree(&answer, usual) ? EXIT_SUCCESS : EXIT_FAILURE);
  }
  int status = 0;
  return child > 0 && waitpid(child, &status, 0) == child && status == 0;
}

TEST(a_forked_child_finishes_what_another_thread_had_begun) {
  client_use_threads("1");
  const Answer usual = ask_anew("long", SUMS);
  sqlite3 *db = client_open("long");
  Asker asker = {client_open("long")};
  CHECK(pipe(has_paused) == 0 && pipe(may_resume) == 0);
  inject_start(TRANSFER, pause_once);
  pthread_t thread;
  CHECK_INT(pthread_create(&thread, NULL, ask_for_sums, &asker), 0);
  char byte = 0;
  CHECK_INT(read(has_paused[0], &byte, 1), 1);

  const bool child_succeeded = child_gets(db, &usual);
  CHECK_INT(write(may_resume[1], &byte, 1), 1);
  CHECK_INT(pthread_join(thread, NULL), 0);
  CHECK(sqlite3_close(db) == SQLITE_OK && sqlite3_close(asker.db) == SQLITE_OK);
  CHECK(child_succeeded);
  CHECK(answers_agree(&asker.answer, &usual));
}

// The system loads a file only once, so the second SQLite is a copy of its file.
TEST(a_second_copy_of_sqlite_is_refused) {
  Dl_info first;
  CHECK(dladdr(sqlite3_libversion(), &first));
  copy_file(first.dli_fname, "second-sqlite.so");
  void *second = dlopen("./second-sqlite.so", RTLD_NOW);
  CHECK(second && unlink("second-sqlite.so") == 0);
#define SECOND(name) (__extension__(__typeof__(&(name))) dlsym(second, #name))
  sqlite3 *db = client_open("tpu");
  sqlite3 *other = NULL;
  char *message = NULL;
  CHECK_INT(SECOND(sqlite3_open)(":memory:", &other), SQLITE_OK);
  SECOND(sqlite3_enable_load_extension)(other, true);
  CHECK_INT(SECOND(sqlite3_load_extension)(other, EXTENSION, NULL, &message), SQLITE_ERROR);
  CHECK(strstr(message, "already loaded into another copy of SQLite"));
  SECOND(sqlite3_free)(message);
  CHECK_INT(SECOND(sqlite3_close)(other), SQLITE_OK);
  CHECK(client_ask(db, SUMS).rows > 0);
  CHECK_INT(sqlite3_close(db), SQLITE_OK);
}

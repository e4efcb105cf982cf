#include "base/pipeline.h"

#include <stdlib.h>

#include "support/unit.h"

enum { ITEMS = 500 };

typedef struct Log {
  size_t finished;
  bool in_order;
  size_t failing_prepare;
  size_t failing_finish;
} Log;

static bool prepare(void *context, size_t index, void *slot, Error *err) {
  *(size_t *)slot = index;
  return index != ((Log *)context)->failing_prepare || fail(err, ERROR_CORRUPT, "%zu", index);
}

static bool finish(void *context, void *slot, Error *err) {
  Log *log = context;
  log->in_order &= *(size_t *)slot == log->finished;
  return log->finished++ != log->failing_finish || fail(err, ERROR_USAGE, "finish");
}

static bool run(Log *log, Error *err) {
  return pipeline_run(&(Pipeline){ITEMS, log, sizeof(size_t), prepare, finish}, err);
}

TEST(a_pipeline_finishes_its_items_in_order) {
  Log log = {0, true, ITEMS, ITEMS};
  Error err;
  CHECK(run(&log, &err));
  CHECK(log.in_order);
  CHECK_INT(log.finished, ITEMS);
}

TEST(a_pipeline_stops_at_an_item_that_cannot_be_prepared) {
  Log log = {0, true, 77, ITEMS};
  Error err;
  CHECK(!run(&log, &err));
  CHECK_TEXT(text_from(err.message), "77");
  CHECK_INT(log.finished, 77);
}

TEST(a_pipeline_stops_at_an_item_that_cannot_be_finished) {
  Log log = {0, true, ITEMS, 40};
  Error err;
  CHECK(!run(&log, &err));
  CHECK_INT(err.code, ERROR_USAGE);
  CHECK_INT(log.finished, 41);
}

TEST(the_items_before_a_failure_are_finished_however_the_threads_take_turns) {
  CHECK_INT(setenv("XPROF_THREADS", "7", 1), 0);
  for (size_t failing = 0; failing < 200; failing++) {
    Log log = {0, true, failing, ITEMS};
    Error err;
    CHECK(!run(&log, &err));
    CHECK(log.in_order);
    CHECK_INT(log.finished, failing);
  }
  CHECK_INT(unsetenv("XPROF_THREADS"), 0);
}

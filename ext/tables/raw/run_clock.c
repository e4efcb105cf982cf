#include "tables/raw/run_clock.h"

#include "base/number.h"
#include "base/progress.h"

static bool read_clock(void *hosts, size_t index, Error *err) {
  return clock_of(((Host *)hosts)[index].profile, err);
}

bool run_clock(const Run *run, Clock *clock, Error *err) {
  if (!parallel_for_hosts(run->host_count, read_clock, run->hosts, err)) return false;
  *clock = (Clock){NO_INT, NO_INT};
  for (size_t i = 0; i < run->host_count; i++) {
    const Clock *host = clock_of(run->hosts[i].profile, err);
    if (!host) return false;
    if (host->start_unix_ns == NO_INT) continue;
    if (clock->start_unix_ns == NO_INT) *clock = *host;
    clock->start_unix_ns = min_int(clock->start_unix_ns, host->start_unix_ns);
    clock->stop_unix_ns = max_int(clock->stop_unix_ns, host->stop_unix_ns);
  }
  return true;
}

int64_t picoseconds_between(int64_t from_ns, int64_t to_ns) {
  int64_t ps = 0;
  if (from_ns == NO_INT || to_ns == NO_INT || __builtin_mul_overflow(to_ns - from_ns, 1000, &ps)) {
    return NO_INT;
  }
  return ps;
}

// SELECT host, (stop_unix_ns - start_unix_ns) / 1e9 AS seconds FROM xprof_fact_captures;
#include "facts/clock.h"
#include "tables/adapter/table.h"

static bool rows(Profile *profile, Rows *out, Error *err) {
  *out = (Rows){clock_of(profile, err), 1, sizeof(Clock)};
  return out->items;
}

static bool first_start_ps(void *row, Cell *cell) {
  (void)row;
  const EventSpan *span = event_span_of(cell->host->profile, cell->err);
  if (span) cell->value = integer_value(span->first_start_ps);
  return span;
}

static bool last_end_ps(void *row, Cell *cell) {
  (void)row;
  const EventSpan *span = event_span_of(cell->host->profile, cell->err);
  if (span) cell->value = integer_value(span->last_end_ps);
  return span;
}

static const Column columns[] = {
    RUN_COLUMN,
    HOST_COLUMN,
    COLUMN(Clock, start_unix_ns, "When it started. NULL if the file does not tell."),
    COLUMN(Clock, stop_unix_ns, "When it stopped. NULL if the file does not tell."),
    COMPUTED_COLUMN("first_start_ps", VALUE_INTEGER, first_start_ps,
                    "The start of its first event. NULL without events."),
    COMPUTED_COLUMN("last_end_ps", VALUE_INTEGER, last_end_ps,
                    "The end of its last event. NULL without events."),
};

const Table captures_table = {
    .name = "xprof_fact_captures",
    .doc =
        "One row per host: when its capture took place. An export works out a run's start and "
        "duration from it when hosts are merged or left out.",
    COLUMNS(columns),
    .rows = rows,
    .typical_rows = 2,
};

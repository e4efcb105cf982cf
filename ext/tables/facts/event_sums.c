// SELECT name, total_ps FROM xprof_fact_event_sums WHERE plane = '/host:CPU';
#include "facts/event_sums.h"

#include "tables/adapter/table.h"

static const Column columns[] = {
    RUN_COLUMN,
    HOST_COLUMN,
    COLUMN(EventSum, plane, "The plane's name."),
    COLUMN(EventSum, line, "The line's name. Lines of one name are summed."),
    COLUMN(EventSum, name, "The events' name."),
    COLUMN(EventSum, display_name, "Their short name; NULL if they have none."),
    COLUMN(EventSum, occurrences, "How many there are. An aggregate counts for all it stands for."),
    COLUMN(EventSum, total_ps, "The sum of their durations."),
    COLUMN(EventSum, self_ps, "That sum, less the time of the events nested in them."),
    COLUMN(EventSum, min_ps, "The shortest duration; NULL if all are aggregates."),
    COLUMN(EventSum, max_ps, "The longest duration; NULL if all are aggregates."),
};

static bool rows(Profile *profile, Rows *out, Error *err) {
  const EventSums *sums = event_sums_of(profile, err);
  if (sums) *out = ROWS_OF(*sums);
  return sums;
}

const Table event_sums_table = {
    .name = "xprof_fact_event_sums",
    .doc = "One row per host, plane, line and event name, with the time of those events.",
    COLUMNS(columns),
    .rows = rows,
};

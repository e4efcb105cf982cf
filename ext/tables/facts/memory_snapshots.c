#include "facts/memory/snapshots.h"
#include "tables/adapter/table.h"

static const Column columns[] = {
    RUN_COLUMN,
    HOST_COLUMN,
    COLUMN(Snapshot, seq, "The row of xprof_fact_memory_events."),
    COLUMN(Snapshot, owner_seq, "The row there that XProf takes the op, type and shape from."),
    COLUMN(Snapshot, position, "Its place among the allocator's events in XProf's order, from 0."),
    COLUMN(Snapshot, offset_ps, "Its time as XProf has it: from the origin of its own thread."),
    COLUMN(Snapshot, step, "Its group. Outside any: the last group before it plus 1, or 0."),
    COLUMN(Snapshot, active_at_peak, "1 for an allocation that XProf lists at the peak."),
    COLUMN(Snapshot, sampled, "1 if it is among the allocator's 1,000 that XProf draws."),
};

static bool rows(Profile *profile, Rows *out, Error *err) {
  const Snapshots *snapshots = snapshots_of(profile, err);
  if (snapshots) *out = ROWS_OF(snapshots->list);
  return snapshots;
}

const Table memory_snapshots_table = {
    .name = "xprof_fact_memory_snapshots",
    .doc = "One row per allocation or release, with what XProf's memory_profile makes of it.",
    COLUMNS(columns),
    .rows = rows,
};

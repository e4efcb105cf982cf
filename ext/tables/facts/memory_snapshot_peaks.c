#include "facts/memory/snapshots.h"
#include "tables/adapter/table.h"

static const Column columns[] = {
    RUN_COLUMN,
    HOST_COLUMN,
    COLUMN(SnapshotPeak, seq, "The peak's row of xprof_fact_memory_events."),
    COLUMN(SnapshotPeak, offset_ps, "Its time as XProf has it."),
    COLUMN(SnapshotPeak, step, "The step whose allocations XProf lists."),
    COLUMN(SnapshotPeak, unlisted_bytes, "The heap at the peak, less what that step allocated."),
    COLUMN(SnapshotPeak, lifetime_peak_bytes, "As the allocator's last event in the file has it."),
};

static bool rows(Profile *profile, Rows *out, Error *err) {
  const Snapshots *snapshots = snapshots_of(profile, err);
  if (snapshots) *out = ROWS_OF(snapshots->peaks);
  return snapshots;
}

const Table memory_snapshot_peaks_table = {
    .name = "xprof_fact_memory_snapshot_peaks",
    .doc = "One row per allocator: the peak that XProf's memory_profile picks.",
    COLUMNS(columns),
    .rows = rows,
};

// Stats as SQL values and as JSON.
#pragma once

#include "tables/adapter/table.h"
#include "xspace/scan.h"

// A uint64 keeps its bits. NULL for no value, and for NaN, which SQLite lacks.
Value stat_value(const Stat *stat);

void add_stat_json(Buffer *out, const Stat *stat);

// Working memory for event_stats_json. A zeroed one is ready to use.
typedef struct StatMerger {
  ARRAY(struct NamedStat {
    uint32_t name;
    Stat stat;
  })
  stats;
  ARRAY(uint32_t) positions;  // By name: 1 + its place in `stats`. All 0 between calls.
} StatMerger;

// Fills `merger->stats` with the stats of the scan's event and of its type; its own win.
bool event_stats_merge(Scan *scan, StatMerger *merger);

// Appends those as one JSON object.
bool event_stats_json(Scan *scan, StatMerger *merger, Buffer *out);
void stat_merger_free(StatMerger *merger);

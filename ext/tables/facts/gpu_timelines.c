// SELECT device, compute_ps, idle_ps FROM xprof_fact_gpu_timelines;
#include "facts/time/gpu_report.h"
#include "tables/adapter/table.h"

static const Column columns[] = {
    RUN_COLUMN,
    HOST_COLUMN,
    COLUMN(GpuTimeline, device, "The GPU, such as 'GPU:0'."),
    COLUMN_AS("compute_ps", GpuTimeline, split.compute_ps, "Time in which it computed."),
    COLUMN_AS("exposed_comm_ps", GpuTimeline, split.exposed_comm_ps,
              "Communication that no compute hid."),
    COLUMN_AS("exposed_memcpy_ps", GpuTimeline, split.exposed_memcpy_ps,
              "Copies that neither compute nor communication hid."),
    COLUMN_AS("idle_ps", GpuTimeline, split.idle_ps, "Time in which it did nothing."),
    COLUMN(GpuTimeline, comm_ps, "All time with communication, hidden or not."),
    COLUMN(GpuTimeline, memcpy_ps, "All time with copies, hidden or not."),
};

static bool rows(Profile *profile, Rows *out, Error *err) {
  const GpuReport *report = gpu_report_of(profile, err);
  if (report) *out = ROWS_OF(report->timelines);
  return report;
}

const Table gpu_timelines_table = {
    .name = "xprof_fact_gpu_timelines",
    .doc =
        "One row per GPU with events: how its time divides when, as in TraceLens, only an event's "
        "name decides its class.",
    COLUMNS(columns),
    .rows = rows,
};

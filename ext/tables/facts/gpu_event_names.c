// SELECT name, events, duration_ps FROM xprof_fact_gpu_event_names WHERE class = 'computation';
#include "facts/time/gpu_report.h"
#include "tables/adapter/table.h"

static const Column columns[] = {
    RUN_COLUMN,
    HOST_COLUMN,
    COLUMN(GpuEventGroup, device, "The GPU, such as 'GPU:0'."),
    COLUMN(GpuEventGroup, name, "The name of the kernel or copy."),
    COLUMN(GpuEventGroup, hlo_op, "Its hlo_op stat, or NULL."),
    COLUMN_AS("class", GpuEventGroup, event_class,
              "'computation', 'communication' or 'memcpy', by TraceLens's rules for names."),
    COLUMN(GpuEventGroup, events, "How many such events there are."),
    COLUMN(GpuEventGroup, duration_ps, "Their summed length."),
};

static bool rows(Profile *profile, Rows *out, Error *err) {
  const GpuReport *report = gpu_report_of(profile, err);
  if (report) *out = ROWS_OF(report->groups);
  return report;
}

const Table gpu_event_names_table = {
    .name = "xprof_fact_gpu_event_names",
    .doc = "One row per GPU, event name and hlo_op stat, over all streams.",
    COLUMNS(columns),
    .rows = rows,
};

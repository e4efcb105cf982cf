// SELECT name, total_ns FROM xprof_fact_kernels ORDER BY total_ns DESC;
#include "facts/op_metrics/kernels.h"

#include "tables/adapter/table.h"

static bool rows(Profile *profile, Rows *out, Error *err) {
  const Kernels *kernels = kernels_of(profile, err);
  if (kernels) *out = ROWS_OF(kernels->list);
  return kernels;
}

static const Column columns[] = {
    RUN_COLUMN,
    HOST_COLUMN,
    COLUMN(Kernel, name, "The kernel's name."),
    COLUMN(Kernel, op_name, "The framework op that it belongs to, or empty."),
    COLUMN_AS("grid_x", Kernel, launch.grid[0], "Blocks along x."),
    COLUMN_AS("grid_y", Kernel, launch.grid[1], "Blocks along y."),
    COLUMN_AS("grid_z", Kernel, launch.grid[2], "Blocks along z."),
    COLUMN_AS("block_x", Kernel, launch.block[0], "Threads of a block along x."),
    COLUMN_AS("block_y", Kernel, launch.block[1], "Threads of a block along y."),
    COLUMN_AS("block_z", Kernel, launch.block[2], "Threads of a block along z."),
    COLUMN_AS("registers", Kernel, launch.registers, "Registers per thread."),
    COLUMN_AS("static_shared_bytes", Kernel, launch.static_shared_bytes, "Shared memory, static."),
    COLUMN_AS("dynamic_shared_bytes", Kernel, launch.dynamic_shared_bytes,
              "Shared memory, dynamic."),
    COLUMN(Kernel, occupancy_percent, "The theoretical occupancy of its first launch."),
    COLUMN(Kernel, uses_tensor_cores,
           "1 if XProf knows its name for that of a matrix-unit kernel."),
    COLUMN(Kernel, op_is_eligible, "1 if XProf takes its op for one that could use them."),
    COLUMN(Kernel, occurrences, "Launches that took any time."),
    COLUMN(Kernel, total_ns, "Their time, each cut to whole nanoseconds."),
    COLUMN(Kernel, min_ns, "The shortest."),
    COLUMN(Kernel, max_ns, "The longest."),
};

const Table kernels_table = {
    .name = "xprof_fact_kernels",
    .doc = "One row per host, GPU kernel, op and launch configuration, over the host's GPUs.",
    COLUMNS(columns),
    .rows = rows,
};

-- XProf's Kernel Stats: one row per host, GPU kernel, op and launch configuration, by total time.
--
-- A host's GPUs are merged; hosts are not, as in XProf.
-- Empty for a profile with no GPU kernels.
--
-- Example:
--   SELECT kernel_name, occurrences, total_duration_us FROM kernel_stats LIMIT 5;
CREATE TEMP VIEW xprof_kernel_stats(
  -- The run's name.
  run,
  -- 1 for the kernel with most time.
  rank,
  -- The kernel's name.
  kernel_name,
  -- Registers that each thread uses.
  registers_per_thread,
  -- Shared memory of a block, static and dynamic.
  shmem_bytes,
  -- Threads of a block, as 'x,y,z'.
  block_dim,
  -- Blocks of the grid, as 'x,y,z'.
  grid_dim,
  -- Theoretical occupancy, from 0 to 100.
  occupancy_pct,
  -- 1 if XProf takes the op for one that could use matrix units.
  is_op_tensor_core_eligible,
  -- 1 if XProf knows the kernel's name for that of one that does.
  is_kernel_using_tensor_core,
  -- The framework op that it belongs to, or empty.
  op_name,
  -- How often it ran.
  occurrences,
  -- Its time in microseconds.
  total_duration_us,
  -- The same per occurrence, cut to whole nanoseconds.
  avg_duration_us,
  -- Its shortest run.
  min_duration_us,
  -- Its longest run.
  max_duration_us,
  -- The host whose GPUs ran it.
  host
) AS
SELECT
  run,
  row_number() OVER (
    PARTITION BY run
    ORDER BY total_ns DESC, name, grid_x, grid_y, grid_z, block_x, block_y, block_z, registers,
      static_shared_bytes, dynamic_shared_bytes, uses_tensor_cores, op_is_eligible, op_name, host
  ) AS rank,
  name,
  registers,
  static_shared_bytes + dynamic_shared_bytes,
  block_x || ',' || block_y || ',' || block_z,
  grid_x || ',' || grid_y || ',' || grid_z,
  occupancy_percent,
  op_is_eligible,
  uses_tensor_cores,
  op_name,
  occurrences,
  total_ns / 1e3,
  total_ns / occurrences / 1e3,
  min_ns / 1e3,
  max_ns / 1e3,
  host
FROM xprof_fact_kernels
ORDER BY run, rank;

-- XProf's records by framework op: one row per run, side ('Device' or 'Host') and op, IDLE too.
CREATE TEMP VIEW xprof__framework_ops AS
WITH device_ops AS (
  SELECT
    run,
    min(host) AS host,
    record,
    framework_name,
    framework_type,
    is_eager,
    sum(occurrences) AS occurrences,
    sum(time_ps) AS time_ps,
    sum(self_ps) AS self_ps,
    total(flops) AS flops,
    total(model_flops) AS model_flops,
    total(bytes) AS bytes
  FROM xprof_fact_op_records
  WHERE parent_name IS NULL
  GROUP BY name, program_id, run
),
-- A window, since `WHERE run = ?` does not pass through two GROUP BYs.
merged AS (
  SELECT
    run,
    'Device' AS side,
    -- XProf takes the type of the first op that it meets, and the mode of the last.
    framework_type AS type,
    framework_name AS operation,
    -- One framework op becomes several device ops, each of which runs once when it does.
    max(occurrences) OVER parts AS occurrences,
    sum(time_ps) OVER parts AS time_ps,
    sum(self_ps) OVER parts AS self_ps,
    total(flops) OVER parts AS flops,
    total(model_flops) OVER parts AS model_flops,
    total(bytes) OVER parts AS bytes,
    last_value(is_eager) OVER parts AS is_eager,
    record = first_value(record) OVER parts AND host = first_value(host) OVER parts AS is_first
  FROM device_ops
  WINDOW parts AS (
    PARTITION BY run, framework_name ORDER BY host, record
    ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING
  )
)
SELECT run, side, type, operation, occurrences, time_ps, self_ps, flops, model_flops, bytes,
  is_eager, 0 AS is_idle
FROM merged
WHERE is_first
UNION ALL
SELECT run, 'Host', max(type), name, sum(occurrences), sum(time_ps), sum(self_ps), 0.0, 0.0, 0.0,
  max(is_eager), 0
FROM xprof_fact_host_op_records
GROUP BY name, stage, run
UNION ALL
SELECT run, 'Device', 'IDLE', 'IDLE', 0, sum(total_ps - op_ps), sum(total_ps - op_ps), 0.0, 0.0, 0.0, 0, 1
FROM xprof_fact_op_totals
GROUP BY run
UNION ALL
SELECT run, 'Host', 'IDLE', 'IDLE', 0, sum(total_ps - op_ps), sum(total_ps - op_ps), 0.0, 0.0, 0.0, 0, 1
FROM xprof_fact_host_op_totals
GROUP BY run;

-- Both of XProf's tables, told apart by `with_idle`.
CREATE TEMP VIEW xprof__framework_op_tables AS
WITH tables(with_idle) AS (VALUES (1), (0)),
ranked AS (
  SELECT
    *,
    nullif(time_ps / 1e3, 0) AS time_ns,
    count(*) OVER by_self_time AS rank,
    total(self_ps) FILTER (WHERE side = 'Device') OVER by_self_time AS device_ps_so_far,
    total(self_ps) FILTER (WHERE side = 'Host') OVER by_self_time AS host_ps_so_far
  FROM xprof__framework_ops
  CROSS JOIN tables
  WHERE with_idle OR NOT is_idle
  WINDOW by_self_time AS (
    PARTITION BY run, with_idle ORDER BY side, self_ps DESC, operation ROWS UNBOUNDED PRECEDING
  )
),
shared AS (
  SELECT
    op.*,
    iif(side = 'Device', 1 / (
      SELECT total(iif(with_idle, total_ps, op_ps)) FROM xprof_fact_op_totals WHERE run = op.run
    ), 0.0) AS device_share_per_ps,
    iif(side = 'Host', 1 / (
      SELECT total(iif(with_idle, total_ps, op_ps)) FROM xprof_fact_host_op_totals WHERE run = op.run
    ), 0.0) AS host_share_per_ps,
    iif(device.platform = 'GPU', coalesce((
      SELECT total(uses_tensor_cores * total_ns) / sum(total_ns) FROM xprof_fact_kernels
      WHERE run = op.run AND op_name = op.operation AND side = 'Device'
    ), 0.0), NULL) AS matrix_share,
    -- How long each resource would need at its peak rate. All bytes count as HBM traffic here.
    coalesce(flops / device.peak_gflops, 0) AS compute_ns,
    coalesce(bytes / device.peak_hbm_gbps, 0) AS hbm_ns,
    coalesce(bytes / device.peak_shared_gbps, 0) AS shared_ns
  FROM ranked AS op
  CROSS JOIN xprof__hardware AS device ON device.run = op.run
)
SELECT
  run,
  with_idle,
  rank,
  side AS host_or_device,
  type,
  operation,
  occurrences,
  time_ps / 1e6 AS total_time,
  coalesce(time_ps / 1e6 / occurrences, 0.0) AS avg_time,
  self_ps / 1e6 AS total_self_time,
  coalesce(self_ps / 1e6 / occurrences, 0.0) AS avg_self_time,
  coalesce(self_ps * device_share_per_ps, 0.0) AS device_share,
  coalesce(device_ps_so_far * device_share_per_ps, 0.0) AS device_share_so_far,
  coalesce(self_ps * host_share_per_ps, 0.0) AS host_share,
  coalesce(host_ps_so_far * host_share_per_ps, 0.0) AS host_share_so_far,
  coalesce(flops / time_ns, 0.0) AS measured_flop_rate,
  coalesce(model_flops / time_ns, 0.0) AS model_flop_rate,
  coalesce(bytes / time_ns / 1.073741824, 0.0) AS measured_memory_bw,
  coalesce(flops / bytes, 0.0) AS operational_intensity,
  matrix_share,
  CASE (time_ps > 0) * max(compute_ns, hbm_ns, shared_ns)
    WHEN 0 THEN 'Unknown'
    WHEN compute_ns THEN 'Compute'
    WHEN hbm_ns THEN 'HBM'
    ELSE 'Shm/L1'
  END AS bound_by,
  iif(is_eager, 'Eager', 'Function') AS eager
FROM shared;

-- XProf's Framework Op Stats: one row per run and TensorFlow or JAX op, device ops first.
--
-- Device ops are merged by the framework op that they come from. Each side has a row named IDLE
-- for the time between its ops. Empty for a profile with neither device planes nor host threads.
--
-- Example:
--   SELECT type, sum(total_self_time) AS us FROM framework_op_stats GROUP BY type ORDER BY us DESC;
CREATE TEMP VIEW xprof_framework_op_stats(
  -- The run's name.
  run,
  -- Counts from 1 through the device rows, then the host rows.
  rank,
  -- 'Device' or 'Host'.
  host_or_device,
  -- The op's type, such as 'MatMul' or 'dot_general'; 'Unknown' if it names none.
  type,
  -- The op's name, with its scopes.
  operation,
  -- How often it ran. For a device op, the most that any of its parts did.
  occurrences,
  -- Its time in microseconds, nested ops included.
  total_time,
  -- The same per occurrence.
  avg_time,
  -- Its time in microseconds, nested ops left out.
  total_self_time,
  -- The same per occurrence.
  avg_self_time,
  -- Self time as a share of that of all device rows, from 0 to 1. 0 for a host op.
  device_total_self_time_percent,
  -- The running sum of those shares.
  device_cumulative_total_self_time_percent,
  -- Self time as a share of that of all host rows, from 0 to 1. 0 for a device op.
  host_total_self_time_percent,
  -- The running sum of those shares.
  Host_cumulative_total_self_time_percent,
  -- GFLOP/s, with arithmetic on narrow types scaled to the device's 16-bit rate.
  measured_flop_rate,
  -- GFLOP/s.
  model_flop_rate,
  -- GiB/s to and from all memories.
  measured_memory_bw,
  -- FLOPs per byte accessed.
  operational_intensity,
  -- The share of its kernel time that used matrix units, from 0 to 1. NULL without a GPU.
  gpu_tensorcore_utilization,
  -- The resource nearest its peak: 'Compute', 'HBM', 'Shm/L1' or 'Unknown'.
  bound_by,
  -- 'Eager' if TensorFlow ran it eagerly, else 'Function'.
  eager
) AS
SELECT
  run, rank, host_or_device, type, operation, occurrences, total_time, avg_time, total_self_time,
  avg_self_time, device_share, device_share_so_far, host_share, host_share_so_far,
  measured_flop_rate, model_flop_rate, measured_memory_bw, operational_intensity, matrix_share,
  bound_by, eager
FROM xprof__framework_op_tables
WHERE with_idle = 1;

-- The same as xprof_framework_op_stats without the IDLE rows, so that shares are of op time.
--
-- Empty for a profile with no ops.
--
-- Example:
--   SELECT operation, device_total_self_time_percent FROM framework_op_stats_no_idle LIMIT 5;
CREATE TEMP VIEW xprof_framework_op_stats_no_idle(
  -- The run's name.
  run,
  -- Counts from 1 through the device rows, then the host rows.
  rank,
  -- 'Device' or 'Host'.
  host_or_device,
  -- The op's type, such as 'MatMul' or 'dot_general'; 'Unknown' if it names none.
  type,
  -- The op's name, with its scopes.
  operation,
  -- How often it ran. For a device op, the most that any of its parts did.
  occurrences,
  -- Its time in microseconds, nested ops included.
  total_time,
  -- The same per occurrence.
  avg_time,
  -- Its time in microseconds, nested ops left out.
  total_self_time,
  -- The same per occurrence.
  avg_self_time,
  -- Self time as a share of that of all device rows, from 0 to 1. 0 for a host op.
  device_total_self_time_percent,
  -- The running sum of those shares.
  device_cumulative_total_self_time_percent,
  -- Self time as a share of that of all host rows, from 0 to 1. 0 for a device op.
  host_total_self_time_percent,
  -- The running sum of those shares.
  Host_cumulative_total_self_time_percent,
  -- GFLOP/s, with arithmetic on narrow types scaled to the device's 16-bit rate.
  measured_flop_rate,
  -- GFLOP/s.
  model_flop_rate,
  -- GiB/s to and from all memories.
  measured_memory_bw,
  -- FLOPs per byte accessed.
  operational_intensity,
  -- The share of its kernel time that used matrix units, from 0 to 1. NULL without a GPU.
  gpu_tensorcore_utilization,
  -- The resource nearest its peak: 'Compute', 'HBM', 'Shm/L1' or 'Unknown'.
  bound_by,
  -- 'Eager' if TensorFlow ran it eagerly, else 'Function'.
  eager
) AS
SELECT
  run, rank, host_or_device, type, operation, occurrences, total_time, avg_time, total_self_time,
  avg_self_time, device_share, device_share_so_far, host_share, host_share_so_far,
  measured_flop_rate, model_flop_rate, measured_memory_bw, operational_intensity, matrix_share,
  bound_by, eager
FROM xprof__framework_op_tables
WHERE with_idle = 0;

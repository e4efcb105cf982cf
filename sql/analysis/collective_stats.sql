-- What each collective costs and what bandwidth it reaches: one row per op, most exposed first.
--
-- Sizes and factors are those of nccl-tests and nsys-jax. An asynchronous collective is one row,
-- under the op that starts it, and lasts until its `-done` op ends. Bandwidths come from the
-- fastest device of each instance, which arrived last and so did not wait.
-- Empty for a profile with no collectives.
--
-- Example:
--   SELECT op, kind, bytes, exposed_us, bus_gbps FROM xprof_collective_stats;
CREATE TEMP VIEW xprof_collective_stats(
  -- The run's name.
  run,
  -- The op's program. NULL outside XLA.
  program_id,
  -- The op, or the kernel if it has none.
  op,
  -- 'all-reduce', 'all-gather', 'reduce-scatter', 'all-to-all', 'collective-permute',
  -- 'collective-broadcast', 'send', 'recv', 'host-offload' or 'other'.
  kind,
  -- The message size: the operands' bytes, or for a reduce-scatter the result's. NULL if unknown.
  bytes,
  -- How often it ran, summed over devices.
  executions,
  -- The mean length of an execution, with any wait for other devices inside it.
  avg_us,
  -- The time in which it ran and its device did not compute, summed over devices.
  exposed_us,
  -- Bytes moved per second, in GB/s; the mean over instances. NULL if the size is unknown.
  algorithm_gbps,
  -- That, scaled to compare with the peak of a link. NULL if the group size is needed and unknown.
  bus_gbps,
  -- The name of the op's module. NULL outside XLA.
  module,
  -- The share of its time that compute hid, 0 to 100.
  hidden_percent,
  -- Time that TPUs waited for each other at a barrier before it, summed over devices.
  barrier_us,
  -- The devices in one replica group. NULL if unknown.
  group_size,
  -- How many devices of this profile ran it.
  devices,
  -- How many devices its program runs on; if more, the profile holds only some. NULL if unknown.
  program_devices
) AS
WITH by_op AS (
  SELECT
    run, program_id, module, op, kind,
    max(operand_bytes) AS operand_bytes,
    iif(kind = 'collective-permute', 2, max(group_size)) AS n,
    max(program_devices) AS program_devices,
    count(*) AS devices,
    sum(executions) AS executions,
    total(duration_ps) AS duration_ps,
    total(exposed_ps) AS exposed_ps,
    total(barrier_ps) AS barrier_ps,
    max(operand_bytes) * iif(kind = 'all-gather', 1.0 * max(group_size), 1) * (
      -- One byte per picosecond is 1,000 GB/s.
      SELECT avg(1e3 / fastest_ps)
      FROM (
        SELECT min(min_duration_ps) AS fastest_ps
        FROM xprof_fact_collective_instances
        WHERE run = totals.run AND op = totals.op AND program_id IS totals.program_id
          AND module IS totals.module AND kind = totals.kind
        GROUP BY step, repeat
      )
    ) AS algorithm_gbps
  FROM xprof_fact_collective_totals AS totals
  GROUP BY run, program_id, module, op, kind
)
SELECT
  run,
  program_id,
  op,
  kind,
  operand_bytes / iif(kind = 'reduce-scatter', n, 1),
  executions,
  duration_ps / executions / 1e6,
  exposed_ps / 1e6,
  algorithm_gbps,
  algorithm_gbps * CASE
    WHEN kind = 'all-reduce' THEN 2.0 * (n - 1) / n
    WHEN kind IN ('all-gather', 'reduce-scatter', 'all-to-all') THEN (n - 1.0) / n
    ELSE 1
  END,
  module,
  100 * (duration_ps - exposed_ps) / nullif(duration_ps, 0),
  barrier_ps / 1e6,
  n,
  devices,
  program_devices
FROM by_op
ORDER BY run, exposed_ps DESC, program_id, op, kind;

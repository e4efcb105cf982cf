-- What each line of your code costs: one row per source line, by time.
--
-- An op belongs to the innermost frame of its Python stack outside installed packages, so the time
-- of an optimizer goes to your call of it. A fusion counts whole for one line: that of its matrix
-- product if that is nearly all its work, else the one that XLA gives it.
-- Empty for a run in which no device did anything.
--
-- Example:
--   SELECT file, line, per_step_us, scope FROM source_stats LIMIT 10;
CREATE TEMP VIEW xprof_source_stats(
  -- The run's name.
  run,
  -- The source file. NULL in the one row for the ops whose source the profile does not tell.
  file,
  -- The line in that file, or NULL.
  line,
  -- The self time of its ops on all devices.
  self_us,
  -- That time per step and per device. NULL for a run without steps.
  per_step_us,
  -- The arithmetic operations of all their executions. NULL if no op has a known count.
  flops,
  -- The share of the time that is spent in ops with a known count, 0 to 100. NULL if it is zero.
  flops_known_percent,
  -- 1e12 operations per second of the time of those ops. NULL if there are none.
  tflops,
  -- Its share of the time of all ops, 0 to 100. NULL if that time is zero.
  self_percent,
  -- The part of the time in the forward pass.
  forward_us,
  -- The part in the backward pass.
  backward_us,
  -- The part in which the backward pass computes forward values again.
  recompute_us,
  -- The scope of its ops. NULL unless they all share one.
  scope
) AS
WITH lines AS (
  SELECT
    run,
    file,
    line,
    total(self_ps) AS self_ps,
    sum(flops * executions) AS flops,
    total(self_ps) FILTER (WHERE flops IS NOT NULL) AS counted_ps,
    total(self_ps) FILTER (WHERE phase = 'forward') AS forward_ps,
    total(self_ps) FILTER (WHERE phase = 'backward') AS backward_ps,
    total(self_ps) FILTER (WHERE phase = 'recompute') AS recompute_ps,
    iif(min(scope) = max(scope) AND count(scope) = count(*), min(scope), NULL) AS scope
  FROM xprof_fact_executed_ops
  GROUP BY run, file, line
)
SELECT
  lines.run,
  file,
  line,
  lines.self_ps / 1e6,
  lines.self_ps / 1e6 / totals.device_steps,
  flops,
  100 * counted_ps / lines.self_ps,
  flops / counted_ps,
  100 * lines.self_ps / totals.self_ps,
  forward_ps / 1e6,
  backward_ps / 1e6,
  recompute_ps / 1e6,
  scope
FROM lines
JOIN xprof__op_divisors AS totals ON totals.run = lines.run
ORDER BY lines.run, lines.self_ps DESC, file, line;

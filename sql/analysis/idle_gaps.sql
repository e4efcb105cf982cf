-- Why a device was idle: one row per gap between its events, the longest first.
--
-- A device's gaps add up to its idle_us in device_breakdown. The cause is what the host did for
-- most of the gap, judged by the names of its events; what goes on long after the device has
-- resumed is not blamed.
-- Empty if no device was ever idle between two events.
--
-- Example:
--   SELECT device, duration_us, cause, evidence FROM xprof_idle_gaps LIMIT 10;
CREATE TEMP VIEW xprof_idle_gaps(
  -- The run's name.
  run,
  -- The host's name.
  host,
  -- The device, such as 'GPU:0'.
  device,
  -- The step that holds the middle of the gap, or NULL.
  step,
  -- Its start, on the host's axis.
  start_ps,
  -- Its length.
  duration_us,
  -- 'input' (the host was in the input pipeline), 'compile', 'transfer', 'sync' (the host had
  -- waited for the device), 'launch' (the next work was launched too late), 'host' (other host
  -- work) or 'unknown' (the work was already queued, or the host recorded nothing).
  cause,
  -- The name of the host event behind the cause. NULL if the cause is unknown.
  evidence,
  -- 1, except that a TPU's gaps under 10 ns, a tick or two between ops, share one row per step.
  gaps
) AS
SELECT run, host, device, step, start_ps, duration_ps / 1e6, cause, evidence, gaps
FROM xprof_fact_idle_gaps
ORDER BY run, duration_ps DESC, host, device, start_ps;

-- Idle time by cause: one row per run and cause, the largest first. SparseCores are left out.
--
-- Empty if no device was ever idle between two events.
--
-- Example:
--   SELECT cause, idle_us, evidence FROM xprof_idle_causes;
CREATE TEMP VIEW xprof_idle_causes(
  -- The run's name.
  run,
  -- As in idle_gaps.
  cause,
  -- How many gaps have this cause, on all devices.
  gaps,
  -- Their summed length.
  idle_us,
  -- Their share of the run's idle time, 0 to 100.
  percent,
  -- The longest of them.
  longest_us,
  -- The host event behind most of that time. NULL if the cause is unknown.
  evidence,
  -- The part of the time that lies before a device's first step, such as warm-up.
  before_steps_us
) AS
SELECT
  run,
  cause,
  sum(gaps),
  total(duration_ps) / 1e6,
  100 * total(duration_ps) / total(total(duration_ps)) OVER (PARTITION BY run),
  max(longest_ps) / 1e6,
  (
    SELECT evidence FROM xprof__main_idle WHERE run = idle.run AND cause = idle.cause
    GROUP BY evidence ORDER BY total(duration_ps) DESC, evidence
  ),
  total(before_steps_ps) / 1e6
FROM xprof__main_idle AS idle
GROUP BY run, cause
ORDER BY run, total(duration_ps) DESC, cause;

-- The executions of collectives in which all members wait for each other, one row per host, with
-- times on the run's axis as far as the hosts' own clocks tell.
CREATE TEMP VIEW xprof__meetings AS
SELECT
  instance.run, instance.host, module, op, step, repeat, group_size, devices, last_device, early_ps,
  first_arrival_ps + ifnull(clock_offset_ps, 0) AS first_arrival_ps,
  last_arrival_ps + ifnull(clock_offset_ps, 0) AS last_arrival_ps,
  end_ps + ifnull(clock_offset_ps, 0) AS end_ps
FROM xprof_fact_collective_instances AS instance
JOIN xprof_hosts AS hosts ON hosts.run = instance.run AND hosts.host = instance.host
WHERE kind NOT IN ('send', 'recv', 'host-offload');

-- How far each host's clock is off: one row per host that shares a collective with another.
--
-- A collective ends at the same moment on all of its devices. So a host's skew is the median of how
-- much later than the mean it records those ends. Only the collectives that most hosts recorded
-- count, and of those the ones that span all devices, if there are any.
-- Empty for a run with a single host, or with no collectives.
--
-- Example:
--   SELECT host, skew_us FROM xprof_clock_skew;
CREATE TEMP VIEW xprof_clock_skew(
  -- The run's name.
  run,
  -- The host's name.
  host,
  -- By how much its clock, after clock_offset_ps, is ahead of the mean of all hosts.
  skew_us,
  -- How many executions of collectives the estimate rests on.
  instances
) AS
WITH ends AS (
  SELECT
    run, host,
    end_ps - avg(end_ps) OVER instance AS ahead_ps,
    count(*) OVER instance AS hosts,
    ifnull(group_size >= sum(devices) OVER instance, TRUE) AS spans_all
  FROM xprof__meetings
  WINDOW instance AS (PARTITION BY run, module, op, step, repeat)
),
graded AS (
  SELECT
    run, host, ahead_ps,
    rank() OVER (PARTITION BY run, host ORDER BY hosts DESC, spans_all DESC) AS grade
  FROM ends
  WHERE hosts > 1
),
ranked AS (
  SELECT
    run, host, ahead_ps,
    row_number() OVER by_lead AS place,
    count(*) OVER (by_lead ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING) AS instances
  FROM graded
  WHERE grade = 1
  WINDOW by_lead AS (PARTITION BY run, host ORDER BY ahead_ps)
)
SELECT run, host, avg(ahead_ps) / 1e6, instances
FROM ranked
WHERE abs(2 * place - instances - 1) <= 1
GROUP BY run, host
ORDER BY run, abs(avg(ahead_ps)) DESC, host;

-- Who keeps the others waiting: one row per device that ran a collective, the worst first.
--
-- Each execution of a collective is matched across devices and hosts by its op, its step and its
-- place in the step, and the hosts' clocks are corrected by clock_skew. The device that arrives
-- last is charged with the wait of the others. On a TPU that wait shows at the barrier before.
-- A device that is not in the profile cannot be named: see program_devices in collective_stats.
-- Empty for a profile with no collectives.
--
-- Example:
--   SELECT host, sum(wait_caused_us) FROM xprof_stragglers GROUP BY host ORDER BY 2 DESC;
CREATE TEMP VIEW xprof_stragglers(
  -- The run's name.
  run,
  -- The host's name.
  host,
  -- The device, such as 'GPU:0'.
  device,
  -- How often it arrived last while others waited.
  times_last,
  -- How long they waited for it, summed over those devices.
  wait_caused_us,
  -- The same for the device that waited longest each time: what the job as a whole may have lost.
  delay_us,
  -- How many executions of collectives it took part in.
  executions
) AS
WITH aligned AS (
  SELECT
    meeting.run, meeting.host, module, op, step, repeat, devices, last_device, early_ps,
    first_arrival_ps - round(ifnull(skew_us, 0) * 1e6) AS first_arrival_ps,
    last_arrival_ps - round(ifnull(skew_us, 0) * 1e6) AS last_arrival_ps,
    end_ps - round(ifnull(skew_us, 0) * 1e6) AS end_ps
  FROM xprof__meetings AS meeting
  LEFT JOIN xprof_clock_skew AS skew ON skew.run = meeting.run AND skew.host = meeting.host
),
with_latest AS (
  SELECT
    *,
    first_value(host) OVER latest_first AS late_host,
    first_value(last_device) OVER latest_first AS late_device,
    first_value(last_arrival_ps) OVER latest_first AS late_ps
  FROM aligned
  WINDOW latest_first AS (
    PARTITION BY run, module, op, step, repeat ORDER BY last_arrival_ps DESC, host
    ROWS UNBOUNDED PRECEDING
  )
),
charges AS (
  SELECT
    run, late_host AS host, late_device AS device,
    total(early_ps + devices * (late_ps - last_arrival_ps)) AS wait_ps,
    max(late_ps - first_arrival_ps) AS delay_ps,
    0 AS executions
  FROM with_latest
  -- A host that was done before the last one arrived was in another group, and did not wait.
  WHERE end_ps >= late_ps
  GROUP BY run, module, op, step, repeat
  UNION ALL
  SELECT run, host, device, 0, 0, executions
  FROM xprof_fact_collective_totals
  WHERE kind NOT IN ('send', 'recv', 'host-offload')
)
SELECT
  run,
  host,
  device,
  count(*) FILTER (WHERE wait_ps > 0),
  total(wait_ps) / 1e6,
  total(delay_ps) / 1e6,
  sum(executions)
FROM charges
GROUP BY run, host, device
ORDER BY run, total(wait_ps) DESC, host, length(device), device;

-- The executions of collectives in which all members wait for each other, one row per host.
--
-- The views in this file sum with windows: a GROUP BY over a subquery would keep `run = ?` from
-- reaching the tables.
CREATE TEMP VIEW xprof__meetings AS
SELECT * FROM xprof_fact_collective_instances WHERE kind NOT IN ('send', 'recv', 'host-offload');

-- How far each host's axis is ahead of the mean of all hosts' axes: one row per host that ran a
-- collective. See clock_skew.
CREATE TEMP VIEW xprof__host_leads AS
WITH ends AS (
  SELECT
    run, host,
    end_ps - avg(end_ps) OVER instance AS lead_ps,
    count(*) OVER instance AS hosts,
    ifnull(group_size >= sum(devices) OVER instance, TRUE) AS spans_all
  FROM xprof__meetings
  WINDOW instance AS (PARTITION BY run, module, op, step, repeat)
),
graded AS (
  SELECT
    run, host, lead_ps, hosts,
    rank() OVER (PARTITION BY run, host ORDER BY hosts DESC, spans_all DESC) AS grade
  FROM ends
),
ranked AS (
  SELECT
    run, host, lead_ps, hosts,
    lead(lead_ps) OVER (PARTITION BY run, host ORDER BY lead_ps) AS next_ps,
    row_number() OVER (PARTITION BY run, host ORDER BY lead_ps) AS place,
    count(*) OVER (PARTITION BY run, host) AS instances
  FROM graded
  WHERE grade = 1
)
SELECT
  run, host, instances,
  iif(instances % 2, lead_ps, (lead_ps + next_ps) / 2) AS lead_ps,
  hosts > 1 AS has_peers
FROM ranked
WHERE place = (instances + 1) / 2;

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
WITH clocks AS (
  SELECT
    leads.run, leads.host, instances,
    lead_ps + ifnull((
      SELECT clock_offset_ps FROM xprof_hosts WHERE run = leads.run AND host = leads.host
    ), 0) AS ahead_ps
  FROM xprof__host_leads AS leads
  WHERE has_peers
)
SELECT run, host, (ahead_ps - avg(ahead_ps) OVER (PARTITION BY run)) / 1e6 AS skew_us, instances
FROM clocks
ORDER BY run, abs(skew_us) DESC, host;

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
    first_arrival_ps - round(lead_ps) AS first_arrival_ps,
    last_arrival_ps - round(lead_ps) AS last_arrival_ps,
    end_ps - round(lead_ps) AS end_ps
  FROM xprof__meetings AS meeting
  JOIN xprof__host_leads AS leads ON leads.run = meeting.run AND leads.host = meeting.host
),
with_latest AS (
  SELECT *, max(last_arrival_ps) OVER (PARTITION BY run, module, op, step, repeat) AS latest_ps
  FROM aligned
),
waits AS (
  SELECT
    run, host, last_device,
    total(early_ps + devices * (latest_ps - last_arrival_ps)) OVER instance AS wait_ps,
    max(latest_ps - first_arrival_ps) OVER instance AS delay_ps,
    row_number() OVER instance AS place
  FROM with_latest
  -- A host that was done before the last one arrived was in another group, and did not wait.
  WHERE end_ps >= latest_ps
  WINDOW instance AS (
    PARTITION BY run, module, op, step, repeat ORDER BY last_arrival_ps DESC, host
    ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING
  )
),
charges AS (
  SELECT run, host, last_device AS device, wait_ps, delay_ps, 0 AS executions
  FROM waits
  WHERE place = 1 AND wait_ps > 0
  UNION ALL
  SELECT run, host, device, NULL, NULL, sum(executions)
  FROM xprof_fact_collective_totals
  WHERE kind NOT IN ('send', 'recv', 'host-offload')
  GROUP BY run, host, device
),
by_device AS (
  SELECT
    run, host, device, executions,
    count(wait_ps) OVER own AS times_last,
    total(wait_ps) OVER own AS wait_ps,
    total(delay_ps) OVER own AS delay_ps
  FROM charges
  WINDOW own AS (PARTITION BY run, host, device)
)
SELECT run, host, device, times_last, wait_ps / 1e6, delay_ps / 1e6, executions
FROM by_device
WHERE executions > 0
ORDER BY run, wait_ps DESC, host, length(device), device;

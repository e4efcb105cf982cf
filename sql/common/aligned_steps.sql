-- The hosts whose steps XProf aligns, and the chief that it aligns them to: the one whose steps
-- cover the shortest time. Hosts without an accelerator count only if all are so.
--
-- Each host has two rows. Most of XProf's pages first trim the steps of a CPU or GPU, dropping the
-- first and the last of more than five; pod_viewer does not. Positions [first, beyond) remain.
CREATE TEMP VIEW xprof__step_hosts AS
WITH readings(trimmed) AS (VALUES (0), (1)),
counted AS (
  SELECT
    run,
    host,
    platform,
    (SELECT count(position) FROM xprof_fact_step_db AS step
     WHERE (step.run, step.host) = (own.run, own.host)) AS steps
  FROM xprof_fact_hardware AS own
  -- Each group is one row; grouping makes SQLite count only once.
  GROUP BY run, host
),
bounded AS (
  SELECT
    run,
    trimmed,
    host,
    host_index,
    platform <> 'CPU' AS has_device,
    trimmed AND platform <> 'TPU' AND steps > 5 AS first,
    steps - (trimmed AND platform <> 'TPU' AND steps > 5) AS beyond
  FROM counted
  CROSS JOIN xprof_hosts USING (run, host)
  CROSS JOIN readings
),
compared AS (
  SELECT
    *,
    count(*) OVER hosts AS files,
    max(has_device) OVER hosts AS any_device,
    first_value(host) OVER shortest AS chief,
    first_value(first) OVER shortest AS chief_first,
    first_value(beyond) OVER shortest AS chief_beyond
  FROM (
    SELECT
      *,
      (SELECT max(start_ps + duration_ps) - min(start_ps) FROM xprof_fact_step_db AS step
       WHERE (step.run, step.host) = (own.run, own.host)
         AND position >= first AND position < beyond) AS range_ps
    FROM bounded AS own
  )
  WINDOW
    hosts AS (PARTITION BY run, trimmed),
    shortest AS (PARTITION BY run, trimmed ORDER BY has_device DESC, range_ps, host_index)
)
SELECT * FROM compared WHERE has_device = any_device;

-- How far each host's list of steps is moved along the chief's: by the shift that makes paired
-- steps overlap most. Ties go to the first of 0, 1, 2..., -1, -2...
CREATE TEMP VIEW xprof__step_shifts AS
SELECT
  run,
  trimmed,
  host,
  host_index,
  files,
  first,
  beyond - first AS steps,
  CASE WHEN host = chief THEN 0 ELSE coalesce((
    WITH both_lists AS (
      SELECT 0 AS of_chief, position, start_ps, duration_ps
      FROM xprof_fact_step_db AS step
      WHERE (step.run, step.host) = (own.run, own.host) AND position >= first AND position < beyond
      UNION ALL
      SELECT 1, position, start_ps, duration_ps
      FROM xprof_fact_step_db AS step
      WHERE (step.run, step.host) = (own.run, own.chief)
        AND position >= chief_first AND position < chief_beyond
    ),
    -- XProf walks both lists at once, always leaving the step that ends first, and adds up the
    -- overlap of the pairs that it stands on. That merges the lists by their latest end so far.
    ended AS (
      SELECT
        *,
        max(start_ps + duration_ps) OVER (PARTITION BY of_chief ORDER BY position) AS left_at_ps
      FROM both_lists
    ),
    walked AS (
      SELECT
        *,
        iif(of_chief, first, chief_first)
          + iif(of_chief, sum(NOT of_chief) OVER so_far, sum(of_chief) OVER so_far)
          AS other_position
      FROM ended
      WINDOW so_far AS (ORDER BY left_at_ps, of_chief, position ROWS UNBOUNDED PRECEDING)
    ),
    pairs AS (
      SELECT
        iif(of_chief, 1, -1) * (step.position - other_position) + first - chief_first AS shift,
        min(step.start_ps + step.duration_ps, other.start_ps + other.duration_ps)
          - max(step.start_ps, other.start_ps) AS overlap_ps
      FROM walked AS step
      CROSS JOIN xprof_fact_step_db AS other
        ON other.run = own.run
        AND other.host = iif(of_chief, own.host, own.chief)
        AND other.position = other_position
      WHERE other_position < iif(of_chief, beyond, chief_beyond)
    )
    SELECT shift FROM pairs
    WHERE overlap_ps > 0
    GROUP BY shift
    ORDER BY total(overlap_ps) DESC, shift < 0, abs(shift)
    LIMIT 1
  ), 0) END AS shift,
  -- Being a window, this also keeps SQLite from working out the shift again at each use.
  min(beyond - first) OVER (PARTITION BY run, trimmed) AS fewest_steps
FROM xprof__step_hosts AS own;

-- The positions, on each host, of the steps that all hosts share.
CREATE TEMP VIEW xprof__shared_ranges AS
SELECT
  *,
  max(shift) OVER (PARTITION BY run, trimmed) - shift + first AS first_shared,
  min(shift + steps) OVER (PARTITION BY run, trimmed) - shift + first AS beyond_shared
FROM xprof__step_shifts;

-- Those steps, with XProf's number for each, in both readings.
CREATE TEMP VIEW xprof__shared_steps AS
SELECT
  hosts.run,
  trimmed,
  iif(files = 1, group_id, position - first_shared) AS step,
  hosts.host,
  host_index,
  group_id,
  name,
  start_ps,
  duration_ps
FROM xprof__shared_ranges AS hosts
CROSS JOIN xprof_fact_step_db USING (run, host)
WHERE position >= first_shared AND position < beyond_shared;

-- The steps behind XProf's pages: one row per step and host.
--
-- With several hosts XProf pairs steps by time, on each file's own clock, and keeps those that all
-- hosts have. On CPU and GPU it drops the first and the last of more than five. step_stats has
-- every step. Empty for a profile without step markers, and if one host has none.
--
-- Example:
--   SELECT step, max(duration_us) - min(duration_us) AS spread_us
--   FROM xprof_aligned_steps GROUP BY run, step ORDER BY spread_us DESC LIMIT 5;
CREATE TEMP VIEW xprof_aligned_steps(
  -- The run.
  run,
  -- XProf's step number: the group id for one host, and 0, 1, 2... for several.
  step,
  -- The host.
  host,
  -- The host's rank by name.
  host_index,
  -- The step's group on that host, as in xprof_fact_step_db.
  group_id,
  -- Its name, such as 'train 7'; on a device, the step number.
  name,
  -- The start of its longest marker. On a TPU this is on the device's clock.
  start_ps,
  -- That marker's duration. On a GPU it runs from the step's first kernel to its last.
  duration_us
) AS
SELECT
  run,
  step,
  host,
  host_index,
  group_id,
  coalesce(name, CAST(step AS TEXT)),
  start_ps,
  duration_ps / 1e6
FROM xprof__shared_steps
WHERE trimmed = 1
ORDER BY run, step, host_index;

-- The warning that XProf's pages give when they have no steps: at most one row per run and reading.
CREATE TEMP VIEW xprof__step_warnings(run, trimmed, message) AS
SELECT DISTINCT
  run,
  trimmed,
  iif(
    fewest_steps > 0,
    'The hosts have no step in common, so step times are unknown. Capture all hosts at once, '
      || 'and for longer.',
    'No complete step was found, so step times are unknown. Mark the steps, for instance with '
      || 'jax.profiler.StepTraceAnnotation, and capture several. The view step_stats infers steps '
      || 'without markers.'
  )
FROM xprof__shared_ranges
WHERE first_shared >= beyond_shared;

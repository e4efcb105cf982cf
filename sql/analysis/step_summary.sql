-- The step time of a run in a few figures: one row per run that has steps.
--
-- Every step of every device counts once, except those of SparseCores. The first and the last step
-- may be cut short by the capture, so the median is the figure to quote.
-- Empty for a profile with no markers and no XLA module or repeating kernels.
--
-- Example:
--   SELECT run, steps, median_us FROM xprof_step_summary;
CREATE TEMP VIEW xprof_step_summary(
  -- The run's name.
  run,
  -- The steps of the device that has most.
  steps,
  -- How many devices have steps.
  devices,
  -- The steps of all devices, which is what per_step_us divides by.
  device_steps,
  -- 'inferred' if any step is, else 'marker'.
  origin,
  -- The median length of a step.
  median_us,
  -- The mean length.
  avg_us,
  -- The shortest.
  min_us,
  -- The longest.
  max_us,
  -- The mean pause between one step's end and the next one's start. NULL with a single step.
  pause_us
) AS
WITH ranked AS (
  SELECT
    run, host, device, inferred, duration_ps,
    max(period_ps - duration_ps, 0) AS pause_ps,
    -- Twice the distance from the middle of the run's steps, by length.
    abs(
      2 * row_number() OVER (PARTITION BY run ORDER BY duration_ps)
      - count(*) OVER (PARTITION BY run) - 1
    ) AS off_middle
  FROM xprof_fact_device_steps
  WHERE ifnull(device, '') NOT LIKE '%SparseCore%'
),
by_device AS (
  SELECT
    run,
    count(*) AS steps,
    max(inferred) AS inferred,
    total(duration_ps) FILTER (WHERE off_middle <= 1) AS middle_ps,
    count(*) FILTER (WHERE off_middle <= 1) AS middle_steps,
    total(duration_ps) AS duration_ps,
    min(duration_ps) AS min_ps,
    max(duration_ps) AS max_ps,
    total(pause_ps) AS pause_ps,
    count(pause_ps) AS pauses
  FROM ranked
  GROUP BY run, host, device
)
SELECT
  run,
  max(steps),
  count(*),
  sum(steps),
  iif(max(inferred), 'inferred', 'marker'),
  total(middle_ps) / sum(middle_steps) / 1e6,
  total(duration_ps) / sum(steps) / 1e6,
  min(min_ps) / 1e6,
  max(max_ps) / 1e6,
  total(pause_ps) / sum(pauses) / 1e6
FROM by_device
GROUP BY run
ORDER BY run;

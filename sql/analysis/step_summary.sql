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
SELECT
  run,
  max(position) + 1,
  sum(position = 0),
  count(*),
  iif(max(inferred), 'inferred', 'marker'),
  (
    -- Picking from a sorted array is several times quicker than a window.
    SELECT
      (1.0 * json_extract(sorted, '$[' || ((n - 1) / 2) || ']')
       + json_extract(sorted, '$[' || (n / 2) || ']')) / 2e6
    FROM (
      SELECT json_group_array(duration_ps) AS sorted, count(*) AS n
      FROM (SELECT duration_ps FROM xprof__main_steps WHERE run = steps.run ORDER BY duration_ps)
    )
  ),
  avg(1.0 * duration_ps) / 1e6,
  min(duration_ps) / 1e6,
  max(duration_ps) / 1e6,
  avg(max(1.0 * period_ps - duration_ps, 0)) / 1e6
FROM xprof__main_steps AS steps
GROUP BY run
ORDER BY run;

-- The quartiles of a run's step times: one row per run that has steps.
--
-- They are taken over the steps of all devices, and lie between the two nearest of them.
CREATE TEMP VIEW xprof__step_quartiles AS
SELECT DISTINCT
  run,
  total(duration_us * max(0, 1 - abs(place - 0.25 * last_place))) OVER whole_run AS lower_us,
  total(duration_us * max(0, 1 - abs(place - 0.75 * last_place))) OVER whole_run AS upper_us
FROM (
  SELECT
    run,
    duration_ps / 1e6 AS duration_us,
    row_number() OVER (PARTITION BY run ORDER BY duration_ps) - 1 AS place,
    count(*) OVER (PARTITION BY run) - 1 AS last_place
  FROM xprof_fact_device_steps
)
WINDOW whole_run AS (PARTITION BY run);

-- A run's median step time and how certain it is: one row per run that has steps.
CREATE TEMP VIEW xprof__step_spreads AS
SELECT
  summary.run,
  steps,
  median_us,
  upper_us - lower_us AS spread_us,
  -- For normal noise, a median's standard error is 0.93 * spread / sqrt(steps).
  0.93 * 0.93 * (upper_us - lower_us) * (upper_us - lower_us) / steps AS variance
FROM xprof_step_summary AS summary
JOIN xprof__step_quartiles AS quartiles ON quartiles.run = summary.run;

-- Whether a step got slower: one row per pair of runs that both have steps.
--
-- Compares median step times, which one slow step does not move. `xprof-sql diff --fail-above`
-- tests `delta_percent`. Empty if no run has steps.
--
-- Example:
--   SELECT delta_percent, within_noise FROM step_diff WHERE base_run = 'a' AND run = 'b';
CREATE TEMP VIEW xprof_step_diff(
  -- The run's name.
  run,
  -- The run that it is compared with.
  base_run,
  -- The median step time of the base.
  base_us,
  -- The median step time of the run.
  run_us,
  -- How much longer a step takes now.
  delta_us,
  -- That change as a percentage of `base_us`. NULL if that is 0.
  delta_percent,
  -- The number of steps in the base.
  base_steps,
  -- The number of steps in the run.
  run_steps,
  -- The range that holds the middle half of the base's step times.
  base_spread_us,
  -- That range in the run.
  run_spread_us,
  -- 1 if the change is within two standard errors of the medians, so that chance may explain it;
  -- else 0. NULL if either run has fewer than 3 steps.
  within_noise
) AS
SELECT
  new.run,
  base.run,
  base.median_us,
  new.median_us,
  new.median_us - base.median_us AS delta_us,
  100 * (new.median_us - base.median_us) / base.median_us,
  base.steps,
  new.steps,
  base.spread_us,
  new.spread_us,
  CASE WHEN min(base.steps, new.steps) >= 3 THEN
    (new.median_us - base.median_us) * (new.median_us - base.median_us)
      <= 4 * (base.variance + new.variance)
  END
FROM xprof__step_spreads AS new
CROSS JOIN xprof__step_spreads AS base
ORDER BY new.run, base.run;

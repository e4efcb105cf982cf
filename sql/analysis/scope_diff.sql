-- The scopes of both runs under each of their prefixes: one row per pair of runs, side and prefix
-- of a scope.
CREATE TEMP VIEW xprof__scope_diff_sides AS
SELECT
  pair.run, base_run, per, prefix, depth, is_whole,
  self_ps / 1e6 / base_divisor AS base_us, NULL AS run_us
FROM xprof__diff_divisors AS pair
JOIN xprof__scope_prefixes AS base ON base.run = pair.base_run
UNION ALL
SELECT pair.run, base_run, per, prefix, depth, is_whole, NULL, self_ps / 1e6 / run_divisor
FROM xprof__diff_divisors AS pair
JOIN xprof__scope_prefixes AS new ON new.run = pair.run;

-- Their self and total times: one row per pair of runs and prefix.
CREATE TEMP VIEW xprof__scope_diff_sums AS
SELECT DISTINCT
  run,
  base_run,
  prefix AS scope,
  depth,
  per,
  total(base_us * is_whole) OVER inside AS base_us,
  total(run_us * is_whole) OVER inside AS run_us,
  sum(base_us) OVER inside AS base_total_us,
  sum(run_us) OVER inside AS run_total_us
FROM xprof__scope_diff_sides
WINDOW inside AS (PARTITION BY run, base_run, prefix);

-- Which parts of the model got slower or faster: one row per scope and pair of runs, the largest
-- change first.
--
-- Times are per step and per device. They are self times, so a change shows in the innermost scope
-- that has it, and the rows add up. Every open run is compared with every one, so say which you
-- mean. Empty if no device did anything in either.
--
-- Example:
--   SELECT scope, delta_us FROM scope_diff WHERE base_run = 'a' AND run = 'b' LIMIT 10;
CREATE TEMP VIEW xprof_scope_diff(
  -- The run's name.
  run,
  -- The run that it is compared with.
  base_run,
  -- As in scope_stats: NULL in the one row for the ops outside any scope.
  scope,
  -- 'added', 'removed', 'changed' (its self or total time, by over 5%) or 'same'.
  status,
  -- The time of the ops directly in it, in the base; 0 if it was added.
  base_us,
  -- That time in the run; 0 if it was removed.
  run_us,
  -- How much longer they take now.
  delta_us,
  -- That change as a percentage of `base_us`. NULL if that is 0.
  delta_percent,
  -- The change together with that of all scopes inside it.
  total_delta_us,
  -- 1 for 'block_0', 2 for 'block_0/mlp', and 0 for NULL.
  depth,
  -- 'step'; or 'capture' if either run has no steps, and the times are per device only.
  per
) AS
SELECT
  run,
  base_run,
  scope,
  CASE
    WHEN base_total_us IS NULL THEN 'added'
    WHEN run_total_us IS NULL THEN 'removed'
    WHEN abs(run_us - base_us) > 0.05 * base_us THEN 'changed'
    WHEN abs(run_total_us - base_total_us) > 0.05 * base_total_us THEN 'changed'
    ELSE 'same'
  END,
  base_us,
  run_us,
  run_us - base_us,
  100 * (run_us - base_us) / base_us,
  coalesce(run_total_us, 0) - coalesce(base_total_us, 0) AS total_delta_us,
  depth,
  per
FROM xprof__scope_diff_sums
ORDER BY run, base_run, abs(run_us - base_us) DESC, abs(total_delta_us) DESC, scope;

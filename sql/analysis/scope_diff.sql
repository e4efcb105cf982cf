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
WITH prefixes AS (
  -- Two plain joins, through which a choice of runs reaches the tables.
  SELECT sides.*, prefix, depth, is_whole, self_ps / 1e6 / divisor AS us
  FROM xprof__diff_sides AS sides
  JOIN xprof__scope_prefixes AS base ON base.run = sides.base_run AND is_base
  UNION ALL
  SELECT sides.*, prefix, depth, is_whole, self_ps / 1e6 / divisor
  FROM xprof__diff_sides AS sides
  JOIN xprof__scope_prefixes AS new ON new.run = sides.run AND NOT is_base
),
scopes AS (
  SELECT
    run,
    base_run,
    prefix AS scope,
    max(depth) AS depth,
    per,
    total(us) FILTER (WHERE is_base AND is_whole) AS base_us,
    total(us) FILTER (WHERE NOT is_base AND is_whole) AS run_us,
    sum(us) FILTER (WHERE is_base) AS base_total_us,
    sum(us) FILTER (WHERE NOT is_base) AS run_total_us
  FROM prefixes
  GROUP BY run, base_run, prefix
)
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
FROM scopes
ORDER BY run, base_run, abs(run_us - base_us) DESC, abs(total_delta_us) DESC, scope;

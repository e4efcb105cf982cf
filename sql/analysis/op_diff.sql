-- Which ops got slower or faster: one row per op and pair of runs, the largest change first.
--
-- Times are per step and per device, so captures of any length and size compare. Ops are matched by
-- module, scope, category, source and shape before their names, which XLA renumbers. Every open run
-- is compared with every one, so say which you mean. Empty if no device did anything in either.
--
-- Example:
--   SELECT op, scope, status, delta_us FROM op_diff WHERE base_run = 'a' AND run = 'b' LIMIT 10;
CREATE TEMP VIEW xprof_op_diff(
  -- The run's name.
  run,
  -- The run that it is compared with.
  base_run,
  -- The op's name in the run, or in the base if it was removed.
  op,
  -- 'added', 'removed', 'changed' (in shape or FLOPs, or in time by over 5%) or 'same'.
  status,
  -- Its self time in the base; 0 if it was added.
  base_us,
  -- Its self time in the run; 0 if it was removed.
  run_us,
  -- How much longer it takes now.
  delta_us,
  -- That change as a percentage of `base_us`. NULL if that is 0.
  delta_percent,
  -- Its name in the base. NULL if it was added.
  base_op,
  -- Like the next six, as in op_stats: the name of its program.
  module,
  -- Its category.
  category,
  -- Its place in the model.
  scope,
  -- 'forward', 'backward', 'recompute' or 'other'.
  phase,
  -- Its source file.
  file,
  -- The line in that file.
  line,
  -- The shape of its result.
  shape,
  -- That shape in the base. NULL if it was added.
  base_shape,
  -- 'step'; or 'capture' if either run has no steps, and the times are per device only.
  per
) AS
SELECT
  run,
  base_run,
  op,
  CASE
    WHEN base_us IS NULL THEN 'added'
    WHEN run_us IS NULL THEN 'removed'
    WHEN shape <> base_shape OR flops <> base_flops THEN 'changed'
    WHEN abs(run_us - base_us) > 0.05 * base_us THEN 'changed'
    ELSE 'same'
  END,
  coalesce(base_us, 0.0),
  coalesce(run_us, 0.0),
  coalesce(run_us, 0) - coalesce(base_us, 0) AS delta_us,
  100 * (coalesce(run_us, 0) - base_us) / base_us,
  base_op,
  module,
  category,
  scope,
  phase,
  file,
  line,
  shape,
  base_shape,
  per
FROM xprof__op_pairs
ORDER BY run, base_run, abs(delta_us) DESC, op, module, base_op;

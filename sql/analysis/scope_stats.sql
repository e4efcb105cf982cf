-- Each scope that ops ran in, once under each of its prefixes: 'a/b' gives 'a' and 'a/b'.
--
-- The ops outside any scope have the one prefix NULL, at depth 0. Only the first 64 levels get a
-- prefix of their own.
CREATE TEMP VIEW xprof__scope_prefixes AS
SELECT
  scopes.*,
  CASE
    WHEN scope IS NULL OR part.key = levels - 1 THEN scope
    ELSE group_concat(part.value, '/') OVER (PARTITION BY run, scope ORDER BY part.key)
  END AS prefix,
  iif(scope IS NULL, 0, part.key + 1) AS depth,
  part.key = levels - 1 AS is_whole
FROM (
  SELECT
    run,
    scope,
    coalesce(length(scope) - length(replace(scope, '/', '')), 0) + 1 AS levels,
    total(self_ps) AS self_ps,
    total(self_ps) FILTER (WHERE phase = 'forward') AS forward_ps,
    total(self_ps) FILTER (WHERE phase = 'backward') AS backward_ps,
    total(self_ps) FILTER (WHERE phase = 'recompute') AS recompute_ps,
    sum(flops * executions) AS flops,
    total(self_ps) FILTER (WHERE flops IS NOT NULL) AS counted_ps
  FROM xprof_fact_executed_ops
  GROUP BY run, scope
) AS scopes
CROSS JOIN json_each('[' || replace(json_quote(scope), '/', '","') || ']') AS part
WHERE part.key < 64 OR part.key = levels - 1;

-- What each part of the model costs: one row per scope and per prefix of one, by total time.
--
-- A scope is what jax.named_scope, a Flax module or a Keras layer puts in an op's name, without
-- the wrappers of jit, grad, vmap, remat and loops. The self times add up to the time of all ops.
-- Empty for a run in which no device did anything.
--
-- Example:
--   SELECT scope, per_step_us, forward_us, backward_us FROM scope_stats WHERE depth = 2;
CREATE TEMP VIEW xprof_scope_stats(
  -- The run's name.
  run,
  -- Such as 'block_0/mlp'. NULL in the one row for the ops outside any scope.
  scope,
  -- 1 for 'block_0', 2 for 'block_0/mlp', and 0 for NULL.
  depth,
  -- The time, on all devices, of the ops that are directly in it.
  self_us,
  -- That time, plus the time of the scopes inside it.
  total_us,
  -- The total per step and per device. NULL for a run without steps.
  per_step_us,
  -- The arithmetic operations of all executions in that total. NULL if none has a known count.
  flops,
  -- The share of the total that is spent in ops with a known count, 0 to 100. NULL if it is zero.
  flops_known_percent,
  -- 1e12 operations per second of the time of those ops. NULL if there are none.
  tflops,
  -- The total's share of the time of all ops, 0 to 100. NULL if that time is zero.
  total_percent,
  -- The part of the total in the forward pass.
  forward_us,
  -- The part in the backward pass.
  backward_us,
  -- The part in which the backward pass computes forward values again.
  recompute_us
) AS
-- DISTINCT and a window stand for GROUP BY, which a choice of runs would not pass.
WITH scopes AS (
  SELECT DISTINCT
    run,
    prefix AS scope,
    depth,
    total(self_ps * is_whole) OVER inside AS self_ps,
    total(self_ps) OVER inside AS total_ps,
    total(forward_ps) OVER inside AS forward_ps,
    total(backward_ps) OVER inside AS backward_ps,
    total(recompute_ps) OVER inside AS recompute_ps,
    sum(flops) OVER inside AS flops,
    total(counted_ps) OVER inside AS counted_ps
  FROM xprof__scope_prefixes
  WINDOW inside AS (PARTITION BY run, prefix)
)
SELECT
  scopes.run,
  scope,
  depth,
  scopes.self_ps / 1e6,
  total_ps / 1e6,
  total_ps / 1e6 / totals.device_steps,
  flops,
  100 * counted_ps / total_ps,
  flops / counted_ps,
  100 * total_ps / totals.self_ps,
  forward_ps / 1e6,
  backward_ps / 1e6,
  recompute_ps / 1e6
FROM scopes
JOIN xprof__op_divisors AS totals ON totals.run = scopes.run
ORDER BY scopes.run, total_ps DESC, scope;

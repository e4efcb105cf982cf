-- What the times of two runs are divided by to compare them: one row per ordered pair of runs.
--
-- That makes them per step and per device. Unless both runs have steps, it is per device only.
CREATE TEMP VIEW xprof__diff_divisors AS
SELECT
  new.run,
  base.run AS base_run,
  iif(base.device_steps AND new.device_steps, 'step', 'capture') AS per,
  iif(base.device_steps AND new.device_steps, base.device_steps, max(base.devices, 1))
    AS base_divisor,
  iif(base.device_steps AND new.device_steps, new.device_steps, max(new.devices, 1)) AS run_divisor
FROM xprof__op_divisors AS new
CROSS JOIN xprof__op_divisors AS base;

-- The ops of two runs, with those paired that are equal in every way: one row per ordered pair of
-- runs and op.
--
-- The diffs would grow with the square of the runs if a choice of runs did not reach this view. It
-- passes neither a GROUP BY nor, in SQLite 3.37, a WITH, so they use windows and views instead.
CREATE TEMP VIEW xprof__diff_round1 AS
SELECT
  new.run,
  base.run AS base_run,
  op, file, line, shape, name_stack,
  -- Only XLA's names are unstable. Without its HLO, the name less its number tells an op's kind.
  json_array(
    stem, scope, phase, primitive, coalesce(category, rtrim(op, '.0123456789')),
    iif(origin = 'hlo', NULL, op)
  ) AS role,
  json_array(op, max(module), category, scope, phase, file, line, shape, flops) AS description,
  sum(1.0 * self_ps) FILTER (WHERE is_base) AS base_ps,
  sum(1.0 * self_ps) FILTER (WHERE NOT is_base) AS run_ps
FROM xprof_runs AS new
CROSS JOIN xprof_runs AS base
CROSS JOIN (SELECT 0 AS is_base UNION ALL SELECT 1)
CROSS JOIN (
  SELECT
    *,
    -- PyTorch/XLA numbers its modules, as in 'train_step.312'.
    iif(rtrim(module, '0123456789') GLOB '*.', rtrim(module, '0123456789'), module) AS stem
  FROM xprof_fact_executed_ops
) AS ops ON ops.run = iif(is_base, base.run, new.run)
GROUP BY
  new.run, base.run, op, stem, scope, phase, primitive, category, origin, on_sparse_core,
  file, line, shape, flops;

-- Those ops, ready for the further rounds: one row per ordered pair of runs and op.
--
-- `base` and `new` describe the op on each side, as JSON: see xprof__op_pairs. An op that is on one
-- side only has three keys, from the strictest to the loosest.
CREATE TEMP VIEW xprof__diff_ops AS
SELECT
  run,
  base_run,
  iif(base_ps + run_ps IS NULL, printf('%s %s %s:%d', role, shape, file, line), NULL) AS key2,
  iif(base_ps + run_ps IS NULL, printf('%s %s', role, shape), NULL) AS key3,
  iif(base_ps + run_ps IS NULL, role || iif(name_stack IS NULL, op, ''), NULL) AS key4,
  -- XLA numbers equal ops in the order of the program, even when it gives them other numbers.
  iif(base_ps + run_ps IS NULL, printf('%9d %4d %s', line, length(op), op), NULL) AS position,
  iif(base_ps IS NULL, NULL, description) AS base,
  iif(run_ps IS NULL, NULL, description) AS new,
  base_ps,
  run_ps
FROM xprof__diff_round1;

-- Pairs the ops that XLA renumbered.
--
-- Each round takes the ops that are still single and have the same key, and pairs the first of one
-- side with the first of the other. The new op takes over its base's row, and loses its keys.
CREATE TEMP VIEW xprof__diff_round2 AS
SELECT
  run, base_run, position, new IS NULL AND count(*) OVER pair = 2 AS is_taken,
  iif(count(*) OVER pair = 1, key3, NULL) AS key3,
  iif(count(*) OVER pair = 1, key4, NULL) AS key4,
  max(base) OVER pair AS base, max(base_ps) OVER pair AS base_ps, new, run_ps
FROM (
  SELECT *, row_number() OVER (
    PARTITION BY run, base_run, key2, new IS NULL ORDER BY position
  ) AS nth
  FROM xprof__diff_ops
)
WINDOW pair AS (PARTITION BY run, base_run, key2, nth);

-- Pairs the ops that moved in the source.
CREATE TEMP VIEW xprof__diff_round3 AS
SELECT
  run, base_run, position, new IS NULL AND count(*) OVER pair = 2 AS is_taken,
  iif(count(*) OVER pair = 1, key4, NULL) AS key4,
  max(base) OVER pair AS base, max(base_ps) OVER pair AS base_ps, new, run_ps
FROM (
  SELECT *, row_number() OVER (
    PARTITION BY run, base_run, key3, new IS NULL ORDER BY position
  ) AS nth
  FROM xprof__diff_round2 WHERE NOT is_taken
)
WINDOW pair AS (PARTITION BY run, base_run, key3, nth);

-- Pairs the ops whose shape changed.
CREATE TEMP VIEW xprof__diff_round4 AS
SELECT
  run, base_run, position, new IS NULL AND count(*) OVER pair = 2 AS is_taken,
  max(base) OVER pair AS base, max(base_ps) OVER pair AS base_ps, new, run_ps
FROM (
  SELECT *, row_number() OVER (
    PARTITION BY run, base_run, key4, new IS NULL ORDER BY position
  ) AS nth
  FROM xprof__diff_round3 WHERE NOT is_taken
)
WINDOW pair AS (PARTITION BY run, base_run, key4, nth);

-- Each op of a run with its counterpart in a base run: one row per pair, or per op that has none.
CREATE TEMP VIEW xprof__op_pairs AS
SELECT
  ops.run,
  ops.base_run,
  per,
  base_ps / 1e6 / base_divisor AS base_us,
  run_ps / 1e6 / run_divisor AS run_us,
  json_extract(base, '$[0]') AS base_op,
  json_extract(base, '$[5]') AS base_file,
  json_extract(base, '$[6]') AS base_line,
  json_extract(base, '$[7]') AS base_shape,
  json_extract(base, '$[8]') AS base_flops,
  -- These describe the op of the new run, or that of the base if it was removed.
  json_extract(coalesce(new, base), '$[0]') AS op,
  json_extract(coalesce(new, base), '$[1]') AS module,
  json_extract(coalesce(new, base), '$[2]') AS category,
  json_extract(coalesce(new, base), '$[3]') AS scope,
  json_extract(coalesce(new, base), '$[4]') AS phase,
  json_extract(coalesce(new, base), '$[5]') AS file,
  json_extract(coalesce(new, base), '$[6]') AS line,
  json_extract(coalesce(new, base), '$[7]') AS shape,
  json_extract(coalesce(new, base), '$[8]') AS flops
FROM xprof__diff_round4 AS ops
JOIN xprof__diff_divisors AS divisors ON divisors.run = ops.run AND divisors.base_run = ops.base_run
WHERE NOT is_taken;

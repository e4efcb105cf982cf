-- The two sides of each comparison: two rows for every ordered pair of runs.
--
-- A side's times are divided by its `divisor`, which makes them per step and per device. Unless
-- both runs have steps, it makes them per device only.
CREATE TEMP VIEW xprof__diff_sides AS
SELECT
  new.run,
  base.run AS base_run,
  is_base,
  iif(is_base, base.run, new.run) AS side_run,
  iif(base.device_steps > 0 AND new.device_steps > 0, 'step', 'capture') AS per,
  CASE
    WHEN base.device_steps > 0 AND new.device_steps > 0
      THEN iif(is_base, base.device_steps, new.device_steps)
    ELSE max(1, iif(is_base, base.devices, new.devices))
  END AS divisor
FROM xprof__op_divisors AS new
CROSS JOIN xprof__op_divisors AS base
CROSS JOIN (SELECT 0 AS is_base UNION ALL SELECT 1);

-- The ops of both sides, ready to be paired: one row per side and op.
--
-- Each has four keys, from the strictest to the loosest. Its description is a JSON array, in
-- `base` or in `new`: see xprof__op_pairs.
CREATE TEMP VIEW xprof__diff_ops AS
SELECT
  run,
  base_run,
  per,
  printf('%s %s %s %s', role, shape, source, op) AS key1,
  printf('%s %s %s', role, shape, source) AS key2,
  printf('%s %s', role, shape) AS key3,
  printf('%s %s', role, iif(has_name_stack, '', op)) AS key4,
  -- XLA numbers equal ops in the order of the program, even when it gives them other numbers.
  printf('%9d %4d %s %20s', line, length(op), op, program_id) AS position,
  iif(is_base, description, NULL) AS base,
  iif(is_base, NULL, description) AS new,
  iif(is_base, us, NULL) AS base_us,
  iif(is_base, NULL, us) AS run_us
FROM (
  SELECT
    sides.run,
    base_run,
    is_base,
    per,
    op,
    program_id,
    line,
    shape,
    name_stack IS NOT NULL AS has_name_stack,
    printf('%s:%d', file, line) AS source,
    -- PyTorch/XLA numbers its modules, as in 'train_step.312'. Only XLA's own names are unstable.
    printf(
      '%Q %Q %s %Q %Q %Q',
      iif(rtrim(module, '0123456789') GLOB '*.', rtrim(module, '0123456789'), module),
      scope, phase, primitive, category, iif(origin = 'hlo', NULL, op)
    ) AS role,
    json_array(op, module, category, scope, phase, file, line, shape, flops) AS description,
    total(self_ps) / 1e6 / divisor AS us
  FROM xprof__diff_sides AS sides
  CROSS JOIN xprof_fact_executed_ops AS ops ON ops.run = side_run
  GROUP BY sides.run, base_run, is_base, op, program_id, module, origin, on_sparse_core
);

-- Each op of a run with its counterpart in a base run: one row per pair, or per op that has none.
--
-- XLA renumbers ops whenever the program changes, so the name counts only among ops that are alike.
-- Each of four rounds pairs the ops that are still single and have the same key, the first of one
-- side with the first of the other: all equal; renamed; moved in the source; changed in shape.
-- Pairs lose their keys, and so pass through the later rounds.
CREATE TEMP VIEW xprof__op_pairs AS
WITH round1 AS (
  SELECT
    run, base_run, per,
    iif(count(*) = 1, key2, NULL) AS key2,
    iif(count(*) = 1, key3, NULL) AS key3,
    iif(count(*) = 1, key4, NULL) AS key4,
    iif(count(*) = 1, position, NULL) AS position,
    max(base) AS base, max(new) AS new, max(base_us) AS base_us, max(run_us) AS run_us
  FROM (
    SELECT *, row_number() OVER (
      PARTITION BY run, base_run, key1, base IS NULL ORDER BY position
    ) AS nth
    FROM xprof__diff_ops
  )
  GROUP BY run, base_run, key1, nth
),
round2 AS (
  SELECT
    run, base_run, per,
    iif(count(*) = 1, key3, NULL) AS key3,
    iif(count(*) = 1, key4, NULL) AS key4,
    position,
    max(base) AS base, max(new) AS new, max(base_us) AS base_us, max(run_us) AS run_us
  FROM (
    SELECT *, row_number() OVER (
      PARTITION BY run, base_run, key2, base IS NULL ORDER BY position
    ) AS nth
    FROM round1
  )
  GROUP BY run, base_run, key2, nth
),
round3 AS (
  SELECT
    run, base_run, per,
    iif(count(*) = 1, key4, NULL) AS key4,
    position,
    max(base) AS base, max(new) AS new, max(base_us) AS base_us, max(run_us) AS run_us
  FROM (
    SELECT *, row_number() OVER (
      PARTITION BY run, base_run, key3, base IS NULL ORDER BY position
    ) AS nth
    FROM round2
  )
  GROUP BY run, base_run, key3, nth
),
round4 AS (
  SELECT
    run, base_run, per,
    max(base) AS base, max(new) AS new, max(base_us) AS base_us, max(run_us) AS run_us
  FROM (
    SELECT *, row_number() OVER (
      PARTITION BY run, base_run, key4, base IS NULL ORDER BY position
    ) AS nth
    FROM round3
  )
  GROUP BY run, base_run, key4, nth
)
SELECT
  run,
  base_run,
  per,
  base_us,
  run_us,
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
FROM round4;

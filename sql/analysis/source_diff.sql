-- Where the ops of each line of the base are now: one row per pair of runs, old line and new line.
CREATE TEMP VIEW xprof__source_moves AS
SELECT DISTINCT
  run,
  base_run,
  per,
  base_file,
  base_line,
  file,
  line,
  sum(base_us) OVER move AS base_us,
  sum(run_us) OVER move AS run_us,
  count(run_us) OVER move AS survivors,
  file IS base_file AND line IS base_line AS stays
FROM xprof__op_pairs
WINDOW move AS (PARTITION BY run, base_run, base_file, base_line, file, line);

-- The same rows, each with the new line that its old line has become.
CREATE TEMP VIEW xprof__source_targets AS
SELECT
  *,
  first_value(file) OVER likeliest AS target_file,
  first_value(line) OVER likeliest AS target_line
FROM xprof__source_moves
WINDOW likeliest AS (
  PARTITION BY run, base_run, base_file, base_line
  -- Where a line still has one of its ops, it has not moved.
  ORDER BY stays AND survivors > 0 DESC, file IS NULL, survivors DESC, file, line
);

-- Their times under the lines of the new run: one row for each side that has any.
CREATE TEMP VIEW xprof__source_sides AS
SELECT
  run,
  base_run,
  per,
  iif(is_base, iif(base_file IS NULL, NULL, coalesce(target_file, base_file)), file) AS file,
  iif(is_base, iif(base_file IS NULL, NULL, coalesce(target_line, base_line)), line) AS line,
  iif(is_base, base_line, NULL) AS base_line,
  iif(is_base, base_us, NULL) AS base_us,
  iif(is_base, NULL, run_us) AS run_us
FROM xprof__source_targets
CROSS JOIN (SELECT 0 AS is_base UNION ALL SELECT 1)
WHERE iif(is_base, base_us, run_us) IS NOT NULL;

-- The sums of those times: one row per pair of runs and line.
CREATE TEMP VIEW xprof__source_diff_sums AS
SELECT DISTINCT
  run,
  base_run,
  per,
  file,
  line,
  min(base_line) OVER same_line AS base_line,
  sum(base_us) OVER same_line AS base_us,
  sum(run_us) OVER same_line AS run_us
FROM xprof__source_sides
WINDOW same_line AS (PARTITION BY run, base_run, file, line);

-- Which lines of your code got slower or faster: one row per source line and pair of runs, the
-- largest change first.
--
-- Times are per step and per device. An edit moves lines, and another checkout moves files, so a
-- line of the base is compared with the line where most of its ops are now. Every open run is
-- compared with every one, so say which you mean. Empty if no device did anything in either.
--
-- Example:
--   SELECT file, line, delta_us FROM source_diff WHERE base_run = 'a' AND run = 'b' LIMIT 10;
CREATE TEMP VIEW xprof_source_diff(
  -- The run's name.
  run,
  -- The run that it is compared with.
  base_run,
  -- The source file in the run, or in the base if the line was removed. NULL in the one row for
  -- the ops whose source the profile does not tell.
  file,
  -- The line in that file, or NULL.
  line,
  -- 'added', 'removed', 'changed' (in time, by over 5%) or 'same'.
  status,
  -- The self time of its ops in the base; 0 if it was added.
  base_us,
  -- Their self time in the run; 0 if it was removed.
  run_us,
  -- How much longer they take now.
  delta_us,
  -- That change as a percentage of `base_us`. NULL if that is 0.
  delta_percent,
  -- The line's number in the base. NULL if it was added.
  base_line,
  -- 'step'; or 'capture' if either run has no steps, and the times are per device only.
  per
) AS
SELECT
  run,
  base_run,
  file,
  line,
  CASE
    WHEN base_us IS NULL THEN 'added'
    WHEN run_us IS NULL THEN 'removed'
    WHEN abs(run_us - base_us) > 0.05 * base_us THEN 'changed'
    ELSE 'same'
  END,
  coalesce(base_us, 0.0),
  coalesce(run_us, 0.0),
  coalesce(run_us, 0) - coalesce(base_us, 0) AS delta_us,
  100 * (coalesce(run_us, 0) - base_us) / base_us,
  base_line,
  per
FROM xprof__source_diff_sums
ORDER BY run, base_run, abs(delta_us) DESC, file, line;

-- How much of the time in command buffers was traced to its ops: one row per program that has any.
--
-- A kernel in a CUDA or HIP graph is recorded with the graph in place of its op. It is matched to
-- an instruction by its name, then by the order of the schedule; op_stats shows the result. One
-- that stays unmatched has a row there under its own name, with the origin 'kernel'. Empty if no
-- command buffer ran.
--
-- Example:
--   SELECT module, total_us, matched_percent FROM command_buffer_stats;
CREATE TEMP VIEW xprof_command_buffer_stats(
  -- The run's name.
  run,
  -- The XLA program. NULL if the kernels do not tell.
  program_id,
  -- The program's name, or NULL likewise.
  module,
  -- The time of its kernels in command buffers, on all devices.
  total_us,
  -- The part of that time that was matched to an instruction.
  matched_us,
  -- The rest.
  unmatched_us,
  -- The matched share, 0 to 100.
  matched_percent
) AS
WITH programs AS (
  SELECT
    run,
    program_id,
    module,
    total(command_buffer_ps) AS total_ps,
    total(command_buffer_ps) FILTER (WHERE origin = 'hlo') AS matched_ps
  FROM xprof_fact_executed_ops
  WHERE command_buffer_ps > 0
  GROUP BY run, program_id, module
)
SELECT
  run,
  program_id,
  module,
  total_ps / 1e6,
  matched_ps / 1e6,
  (total_ps - matched_ps) / 1e6,
  100 * matched_ps / total_ps
FROM programs
ORDER BY run, total_ps DESC, program_id, module;

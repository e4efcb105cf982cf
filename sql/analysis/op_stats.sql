-- What each op costs, and where in the model it is: one row per op that ran, by self time.
--
-- The same on TPU, GPU and CPU. All device time has a row: a kernel without an HLO op stands under
-- its framework op or its own name. An op that launches three kernels ran once, and its time is
-- their sum. Empty for a run in which no device did anything.
--
-- Example:
--   SELECT op, scope, phase, per_step_us, tflops FROM op_stats LIMIT 10;
CREATE TEMP VIEW xprof_op_stats(
  -- The run's name.
  run,
  -- The XLA program. NULL for an op outside any.
  program_id,
  -- The program's name. NULL if unknown.
  module,
  -- The name of the HLO instruction, the framework op or the kernel.
  op,
  -- XLA's category, a framework op's type, or 'kernel', 'memcpy' or 'memset'. NULL for an
  -- instruction whose module the profile lacks.
  category,
  -- Its place in the model, such as 'block_1/mlp'. NULL outside any named scope.
  scope,
  -- 'forward', 'backward', 'recompute', or 'other', which is mostly the optimizer.
  phase,
  -- The innermost source file outside installed packages. NULL if the profile does not tell.
  file,
  -- The line in that file, or NULL.
  line,
  -- How often it ran, on all devices.
  executions,
  -- Its time on all devices, less that of the ops nested in it.
  self_us,
  -- That time per step and per device. NULL for a run without steps.
  per_step_us,
  -- Arithmetic operations per execution: 2 per multiply-add, 1 per element of an element-wise op.
  -- On TPU the runtime's figure. NULL if the op is opaque.
  flops,
  -- Bytes read and written per execution. NULL if unknown.
  bytes,
  -- 1e12 of those operations per second. NULL if they are unknown or the op took no time.
  tflops,
  -- 1e9 of those bytes per second. NULL likewise, and for an op that only starts or awaits a
  -- transfer.
  gbps,
  -- 'compute' or 'memory': which would take longer at the device's peak rates.
  -- NULL if its work or the peaks are unknown, and for a collective, which waits on the network.
  bound_by,
  -- Its share of the time of all ops, 0 to 100. NULL if that time is zero.
  self_percent,
  -- Its self time per execution.
  avg_us,
  -- Its device events: more than `executions` if it launches several kernels.
  events,
  -- The shape of its result, without layout. NULL if unknown.
  shape,
  -- The framework's full name for it. NULL if it has none.
  name_stack,
  -- What `op` names: 'hlo', 'framework' or 'kernel'.
  origin,
  -- 1 if it runs on a TPU's SparseCore, beside the TensorCore's ops; else 0.
  on_sparse_core
) AS
WITH ops AS (
  SELECT
    *,
    -- The transfer goes on outside the time of its -start and -done.
    iif(category GLOB '*-start' OR category GLOB '*-done', NULL, bytes) AS timed_bytes
  FROM xprof__ops
)
SELECT
  ops.run,
  program_id,
  module,
  op,
  category,
  scope,
  phase,
  file,
  line,
  CAST(executions AS INTEGER),
  ops.self_ps / 1e6,
  ops.self_ps / 1e6 / totals.device_steps,
  flops,
  bytes,
  -- One operation per picosecond is one TFLOP per second.
  flops * executions / ops.self_ps,
  timed_bytes * executions / ops.self_ps * 1e3,
  CASE
    WHEN timed_bytes IS NULL OR flops + bytes = 0 THEN NULL
    WHEN category GLOB 'all-*' OR category GLOB 'collective-*' OR category = 'reduce-scatter'
      THEN NULL
    WHEN flops / peak.tflops / 1e3 > main_memory_bytes / peak.gbps THEN 'compute'
    WHEN flops / peak.tflops / 1e3 <= main_memory_bytes / peak.gbps THEN 'memory'
  END,
  100 * ops.self_ps / totals.self_ps,
  ops.self_ps / 1e6 / executions,
  CAST(events AS INTEGER),
  shape,
  name_stack,
  origin,
  on_sparse_core
FROM ops
JOIN xprof__op_divisors AS totals ON totals.run = ops.run
JOIN xprof_peak_rates AS peak
  ON peak.run = ops.run
  AND peak.dtype = iif(ops.dtype IN (SELECT dtype FROM xprof__matrix_types), ops.dtype, 'f16')
ORDER BY ops.run, ops.self_ps DESC, op, program_id, module, on_sparse_core;

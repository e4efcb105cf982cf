-- What matrix products and convolutions really reach: one row per such op, by time.
--
-- Covers dots, library calls and the fusions that hold either. Each execution counts once, with
-- the time of all its kernels. A convolution is shown as the product it amounts to. Empty if no
-- such op ran, or if a GPU or CPU profile lacks its HLO.
--
-- Example:
--   SELECT op, m, n, k, dtype, tflops, peak_percent FROM gemm_stats LIMIT 10;
CREATE TEMP VIEW xprof_gemm_stats(
  -- The run's name.
  run,
  -- The XLA program.
  program_id,
  -- The program's name. NULL if unknown.
  module,
  -- The instruction's name.
  op,
  -- 'matmul', 'convolution', 'convolution_backward_input' or 'convolution_backward_filter'; for
  -- cuDNN's attention 'attention' or 'attention_backward', with the sizes of queries times keys.
  kind,
  -- Rows of the result; of a convolution, its output positions over all images. Like the next
  -- four, NULL if a TPU profile lacks its HLO. For a fusion of several products, the largest one's.
  m,
  -- Columns of the result, or output features.
  n,
  -- Products summed for each element of the result.
  k,
  -- Independent products of that size, or feature groups.
  batch,
  -- The type of the wider operand, such as 'bf16'.
  dtype,
  -- How often it ran, on all devices.
  executions,
  -- The time of one execution.
  avg_us,
  -- 1e12 operations per second. NULL if they are unknown or the op took no time.
  tflops,
  -- That rate as a share of `peak_tflops`, 0 to 100. NULL if either is.
  peak_percent,
  -- The most that one device can do with this type (see peak_rates). NULL if unknown.
  peak_tflops,
  -- Operations per execution: 2 * batch * m * n * k, less what padding or a causal mask saves, and
  -- summed over the products of a fusion or of attention. On TPU the runtime's figure for the whole op.
  flops,
  -- The time of all executions.
  self_us,
  -- The op's place in the model. NULL outside any named scope.
  scope,
  -- 'forward', 'backward', 'recompute' or 'other'.
  phase
) AS
WITH gemms AS (
  SELECT
    run,
    program_id,
    module,
    op,
    kind,
    m,
    n,
    k,
    batch,
    dtype,
    flops,
    scope,
    phase,
    -- The host with the most to tell describes the op.
    max(dtype IS NOT NULL),
    total(executions) AS executions,
    total(self_ps) AS self_ps
  FROM xprof_fact_gemms
  GROUP BY run, op, program_id, module
),
rated AS (
  SELECT
    gemms.*,
    flops * executions / self_ps AS tflops,
    iif(peak.dtype = coalesce(gemms.dtype, 'bf16'), peak.tflops, NULL) AS peak_tflops
  FROM gemms
  JOIN xprof_peak_rates AS peak
    ON peak.run = gemms.run
    AND peak.dtype = iif(
      gemms.dtype IN (SELECT dtype FROM xprof__matrix_types), gemms.dtype, 'bf16'
    )
)
SELECT
  run,
  program_id,
  module,
  op,
  kind,
  m,
  n,
  k,
  batch,
  dtype,
  CAST(executions AS INTEGER),
  self_ps / 1e6 / executions,
  tflops,
  100 * tflops / peak_tflops,
  peak_tflops,
  flops,
  self_ps / 1e6,
  scope,
  phase
FROM rated
ORDER BY run, self_ps DESC, op, program_id;

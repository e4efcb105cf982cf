-- The top operations of XProf's Overview: one row per framework op on the devices, by self time.
--
-- XProf shows ten. The page's other parts are overview_page_summary, overview_page_advice and, for
-- its step graph, input_pipeline_analyzer. Empty if no device op is tied to a program or a
-- framework op; op_stats has every kernel.
--
-- Example:
--   SELECT operation, selfTimePercent FROM xprof_overview_page LIMIT 10;
CREATE TEMP VIEW xprof_overview_page(
  -- The run.
  run,
  -- Its share of the self time of all these ops: a fraction, despite the name.
  selfTimePercent,
  -- The running sum of those shares.
  cumulativeTimePercent,
  -- The op's type, such as 'dot_general'; 'Unknown' if it names none.
  category,
  -- The op's name, with its scopes; that of the HLO op if it has none.
  operation,
  -- GFLOP/s, with arithmetic on narrow types scaled to the device's 16-bit rate.
  flopRate,
  -- 1 if XProf takes it for an op that could use matrix units. NULL without a GPU.
  tcEligibility,
  -- 1 if any of its kernels did. NULL without a GPU.
  tcUtilization,
  -- Its place in the run, from 1.
  rank
) AS
WITH ranked AS (
  SELECT
    run,
    type,
    operation,
    self_ps,
    flops / (time_ps / 1e3) AS flop_rate,
    row_number() OVER by_self_time AS rank,
    total(self_ps) OVER by_self_time AS so_far_ps
  FROM xprof__framework_ops
  WHERE side = 'Device' AND is_idle = 0
  WINDOW by_self_time AS (
    PARTITION BY run ORDER BY self_ps DESC, operation ROWS UNBOUNDED PRECEDING
  )
)
SELECT
  op.run,
  coalesce(1.0 * self_ps / op_ps, 0.0),
  coalesce(so_far_ps / op_ps, 0.0),
  type,
  operation,
  coalesce(flop_rate, 0.0),
  CASE platform WHEN 'GPU' THEN EXISTS (
    SELECT 1 FROM xprof_fact_kernels AS kernel
    WHERE (kernel.run, op_name) = (op.run, operation) AND op_is_eligible
  ) END,
  CASE platform WHEN 'GPU' THEN EXISTS (
    SELECT 1 FROM xprof_fact_kernels AS kernel
    WHERE (kernel.run, op_name) = (op.run, operation) AND uses_tensor_cores AND total_ns > 0
  ) END,
  rank
FROM ranked AS op
CROSS JOIN xprof__hardware AS hardware ON hardware.run = op.run
CROSS JOIN xprof__device_time AS whole ON whole.run = op.run;

-- The figures of overview_page_summary that need no step table: one row per run.
CREATE TEMP VIEW xprof__overview_figures AS
WITH hosts AS (
  SELECT
    run,
    count(DISTINCT hostname) AS names,
    max(host) AS last_host,
    avg(mxu_percent) AS mxu_percent,
    avg(hbm_percent) AS hbm_percent
  FROM xprof_fact_environment
  GROUP BY run
),
ops AS (
  SELECT
    run,
    100 * total(occurrences) FILTER (WHERE side = 'Host') / total(occurrences) AS host_percent,
    100 * total(self_ps) FILTER (WHERE side = 'Host' AND is_eager)
      / total(self_ps) FILTER (WHERE side = 'Host' AND NOT is_idle) AS host_eager_percent,
    100 * total(self_ps) FILTER (WHERE side = 'Device' AND is_eager)
      / total(self_ps) FILTER (WHERE side = 'Device' AND NOT is_idle) AS device_eager_percent,
    100 * total(self_ps) FILTER (WHERE side = 'Host' AND is_idle)
      / total(self_ps) FILTER (WHERE side = 'Host') AS host_idle_percent,
    100 * total(self_ps) FILTER (WHERE side = 'Device' AND is_idle)
      / total(self_ps) FILTER (WHERE side = 'Device') AS device_idle_percent
  FROM xprof__framework_ops
  GROUP BY run
),
chips AS (
  SELECT
    run,
    100 * total(busy_ps) / total(window_ps) AS busy_percent,
    100 * total(certainly_busy_ps) / total(window_ps) AS certainly_busy_percent,
    total(window_ps - certainly_busy_ps) AS idle_ps
  FROM xprof_fact_duty_cycles
  GROUP BY run
),
precision AS (
  SELECT run, 100 * total(all_16bit_ps) / total(all_16bit_ps + all_32bit_ps) AS half_percent
  FROM xprof_fact_step_db
  GROUP BY run
)
SELECT
  run,
  platform,
  device_type,
  devices AS device_core_count,
  hosts.names AS host_count,
  hardware.hosts AS task_count,
  EXISTS (
    SELECT 1 FROM xprof_fact_training AS training
    WHERE (training.run, training.host) = (hosts.run, last_host) AND program_id IS NOT NULL
  ) AS is_training,
  iif(platform = 'TPU', device_idle_percent, NULL) AS device_idle_time_percent,
  iif(platform = 'TPU', host_idle_percent, NULL) AS host_idle_time_percent,
  busy_percent AS device_duty_cycle_percent,
  certainly_busy_percent AS device_duty_cycle_high_confidence_percent,
  chips.idle_ps AS idle_time_high_confidence_ps,
  mxu_percent AS mxu_utilization_percent,
  hbm_percent AS hbm_utilization_percent,
  half_percent AS device_compute_16bit_percent,
  100 - half_percent AS device_compute_32bit_percent,
  host_percent AS host_tf_op_percent,
  100 - host_percent AS device_tf_op_percent,
  host_eager_percent AS host_op_time_eager_percent,
  device_eager_percent AS device_op_time_eager_percent
FROM xprof__hardware AS hardware
JOIN hosts USING (run)
LEFT JOIN ops USING (run)
LEFT JOIN chips USING (run)
LEFT JOIN precision USING (run);

-- The Performance Summary and Run Environment of XProf's Overview: one row per run.
--
-- Shares are from 0 to 100. What was not measured is NULL here, where XProf shows 0.
--
-- Example:
--   SELECT device_type, steptime_ms_average, bottleneck FROM xprof_overview_page_summary;
CREATE TEMP VIEW xprof_overview_page_summary(
  -- The run.
  run,
  -- Such as 'TPU v6 Lite' or 'Nvidia GPU (Hopper)'; 'CPU' without an accelerator.
  device_type,
  -- TensorCores or GPUs, idle ones too.
  device_core_count,
  -- Distinct host names inside the files.
  host_count,
  -- Files.
  task_count,
  -- 1 if a program of the last host has a backward pass. 0 also if the profile holds no HLO.
  is_training,
  -- The number of steps in aligned_steps.
  steps,
  -- Their mean duration, each on its slowest host. NULL without steps.
  steptime_ms_average,
  -- As in input_pipeline_analyzer_verdicts: 'host', 'both', 'device' or 'unknown'.
  bottleneck,
  -- The share of the TensorCores' time, from first op or step to last, outside any op. TPU only.
  device_idle_time_percent,
  -- The share of the host threads' time between framework ops. TPU only.
  host_idle_time_percent,
  -- The share of the chips' time in which they run an op other than a wait. TPU only.
  device_duty_cycle_percent,
  -- The same without custom calls that report no work. TPU only.
  device_duty_cycle_high_confidence_percent,
  -- The chips' time that this leaves. TPU only.
  idle_time_high_confidence_ps,
  -- Use of the matrix units, by a TPU's counters.
  mxu_utilization_percent,
  -- Use of the memory bandwidth, by a TPU's counters.
  hbm_utilization_percent,
  -- The share of the steps' compute in kernels that XProf takes for 16-bit by their name. GPU only.
  device_compute_16bit_percent,
  -- The share of the other kernels. GPU only.
  device_compute_32bit_percent,
  -- The share of framework op executions that are on the host.
  host_tf_op_percent,
  -- The share that are on a device.
  device_tf_op_percent,
  -- The share of the host ops' time in TensorFlow's eager mode.
  host_op_time_eager_percent,
  -- The same for device ops.
  device_op_time_eager_percent
) AS
SELECT
  run, device_type, device_core_count, host_count, task_count, is_training, coalesce(steps, 0),
  step_ms, bottleneck, device_idle_time_percent, host_idle_time_percent, device_duty_cycle_percent,
  device_duty_cycle_high_confidence_percent, idle_time_high_confidence_ps, mxu_utilization_percent,
  hbm_utilization_percent, device_compute_16bit_percent, device_compute_32bit_percent,
  host_tf_op_percent, device_tf_op_percent, host_op_time_eager_percent, device_op_time_eager_percent
FROM xprof__overview_figures
JOIN xprof_input_pipeline_analyzer_verdicts USING (run)
LEFT JOIN xprof__step_times USING (run);

-- Where to look next, in place of the tips on XProf's Overview: the same rows for each run.
--
-- Example:
--   SELECT link FROM xprof_overview_page_advice WHERE tip_type = 'device';
CREATE TEMP VIEW xprof_overview_page_advice(
  -- The run.
  run,
  -- 'faq', 'host', 'device' or 'doc'.
  tip_type,
  -- The advice.
  link,
  -- The heading that it stands under.
  description
) AS
WITH tips(tip_type, link, description) AS (
  VALUES
    ('faq', 'xprof-sql doctor says what the profile lacks.', 'If something looks wrong'),
    ('host', 'idle_gaps names the host event behind each device wait.', 'To cut host time'),
    ('host', 'input_pipeline_analyzer_ops ranks the stages of the input.', 'To cut host time'),
    ('device', 'scope_stats and op_stats rank layers and ops.', 'To cut device time'),
    ('device', 'gemm_stats compares each matmul with the peak rate.', 'To cut device time'),
    ('doc', 'docs/steps.md says how each figure here is made.', 'To read on')
)
SELECT run, tip_type, link, description FROM xprof__hardware CROSS JOIN tips;

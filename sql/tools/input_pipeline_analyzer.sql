-- Each step's duration on its slowest host.
CREATE TEMP VIEW xprof__slowest_steps AS
SELECT run, max(duration_ps) / 1e9 AS slowest_ms
FROM xprof__shared_steps
WHERE trimmed = 1
GROUP BY run, step;

-- The mean of those: one row per run with steps.
CREATE TEMP VIEW xprof__step_times AS
SELECT run, count(*) AS steps, avg(slowest_ms) AS step_ms
FROM xprof__slowest_steps
GROUP BY run;

-- XProf's figures for each TPU step, in ms. Most come from the core that looks worst for them, so
-- they describe no one core. Those of SparseCores are NULL if the step has none.
CREATE TEMP VIEW xprof__tpu_steps AS
WITH cores AS (
  SELECT
    run,
    step,
    is_sparse AS sparse,
    duration_ps,
    busy_ps,
    idle_ps,
    infeed_ps,
    outfeed_ps,
    shown_compute_ps,
    host_send_ps + host_recv_ps AS transfer_ps,
    max(v0_infeed_ps - v0_outfeed_ps, 0) AS v0_ps,
    compute_ps + all_reduce_ps + send_recv_ps + v0_transform_ps + v0_outfeed_ps
      + min(v0_infeed_ps, v0_outfeed_ps) AS active_ps,
    100.0 * infeed_ps / duration_ps AS infeed_percent
  FROM (SELECT run, step, host, group_id FROM xprof__shared_steps WHERE trimmed = 1)
  CROSS JOIN xprof_fact_step_db_cores USING (run, host, group_id)
),
steps AS (
  SELECT
    run,
    step,
    min(duration_ps) FILTER (WHERE NOT sparse) / 1e9 AS shortest,
    min(shown_compute_ps) / 1e9 AS compute,
    max(v0_ps) FILTER (WHERE NOT sparse) / 1e9 AS v0,
    max(infeed_ps) FILTER (WHERE NOT sparse) / 1e9 AS infeed,
    avg(outfeed_ps) FILTER (WHERE NOT sparse) / 1e9 AS outfeed,
    max(transfer_ps) FILTER (WHERE NOT sparse) / 1e9 AS transfer,
    avg(min(active_ps, duration_ps)) FILTER (WHERE NOT sparse) / 1e9 AS active,
    avg(infeed_percent) FILTER (WHERE NOT sparse) AS infeed_percent_average,
    min(infeed_percent) FILTER (WHERE NOT sparse) AS infeed_percent_min,
    max(infeed_percent) FILTER (WHERE NOT sparse) AS infeed_percent_max,
    avg(duration_ps) FILTER (WHERE sparse) / 1e9 AS sc_step,
    min(duration_ps - idle_ps - infeed_ps - outfeed_ps) FILTER (WHERE sparse) / 1e9 AS sc_compute,
    avg(busy_ps) / 1e9 AS sc_active,
    avg(infeed_ps) FILTER (WHERE sparse) / 1e9 AS sc_infeed,
    avg(outfeed_ps) FILTER (WHERE sparse) / 1e9 AS sc_outfeed,
    avg(idle_ps) FILTER (WHERE sparse) / 1e9 AS sc_idle
  FROM cores
  GROUP BY run, step
)
SELECT
  *,
  max(shortest - compute - v0 - infeed - outfeed, 0.0) AS idle,
  max(shortest, compute + v0 + infeed + outfeed) AS total
FROM steps;

-- XProf's figures for each CPU or GPU step, in ms. It takes them from the first host alone.
CREATE TEMP VIEW xprof__generic_steps AS
SELECT
  run,
  step,
  aligned.name,
  (compute_16bit_ps + compute_32bit_ps) / 1e9 AS device_compute,
  device_to_device_ps / 1e9 AS device_to_device,
  collectives_ps / 1e9 AS collectives,
  host_compute_ps / 1e9 AS host_compute,
  (input_wait_ps + host_to_device_ps) / 1e9 AS infeed,
  host_to_device_ps / 1e9 AS host_to_device,
  device_to_host_ps / 1e9 AS outfeed,
  unknown_ps / 1e9 AS other,
  duration_ps / 1e9 AS total
FROM xprof_aligned_steps AS aligned
CROSS JOIN xprof_fact_step_db USING (run, host, group_id)
WHERE host_index = 0 AND tensor_cores = 0 AND duration_ps > 0;

-- XProf's step table, from its Input Pipeline Analysis and its Overview: one row per step, in ms.
--
-- The columns from `deviceComputeTimeMs` to `otherTimeMs` are NULL on a TPU, and those after
-- `stepTimeMs` are NULL elsewhere. With several CPU or GPU hosts, rows describe the first;
-- pod_viewer has all. Empty for a profile without step markers; step_stats infers steps.
--
-- Example:
--   SELECT stepnum, stepTimeMs, coalesce(infeedTimeMs, tcInfeedTimeMs) AS input_ms
--   FROM xprof_input_pipeline_analyzer ORDER BY input_ms DESC LIMIT 5;
CREATE TEMP VIEW xprof_input_pipeline_analyzer(
  -- The run.
  run,
  -- The step's name, as in aligned_steps.
  stepnum,
  -- Some GPU runs a kernel. CUDA's copies count too.
  deviceComputeTimeMs,
  -- Copies between GPUs that no compute hides.
  deviceToDeviceTimeMs,
  -- NCCL kernels that no compute hides.
  deviceCollectivesTimeMs,
  -- Host events. 0 whenever there is a GPU.
  hostComputeTimeMs,
  -- Always 0.
  kernelLaunchTimeMs,
  -- Copying input to the device; without a GPU also waiting for it.
  infeedTimeMs,
  -- Copying results to the host.
  outfeedTimeMs,
  -- Always 0.
  compileTimeMs,
  -- The rest; on a GPU, idle time.
  otherTimeMs,
  -- The whole step. On TPUs, as long as on the host that was quickest.
  stepTimeMs,
  -- The least time that any TensorCore spent in ops, waits for asynchronous ones included.
  -- 0 if one's ops outlast the step's marker.
  tcComputeTimeMs,
  -- The most that any waited for a SparseCoreV0.
  scv0ComputeTimeMs,
  -- Always 0.
  scv0InfeedTimeMs,
  -- The most that any waited for input.
  tcInfeedTimeMs,
  -- Their mean time in outfeed ops.
  tcOutfeedTimeMs,
  -- What the five columns before this leave of the step.
  tcIdleTimeMs,
  -- The most that any spent on transfers with the host. This lies inside `tcIdleTimeMs`.
  hostTransferTimeMs,
  -- The TensorCores' mean share of the step spent waiting for input, 0 to 100.
  infeedPercentAverage,
  -- The lowest such share.
  infeedPercentMin,
  -- The highest.
  infeedPercentMax,
  -- The step's number, as in aligned_steps.
  step
) AS
SELECT
  run, name, device_compute, device_to_device, collectives, host_compute, 0.0, infeed, outfeed, 0.0,
  other, total,
  NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL,
  step
FROM xprof__generic_steps
UNION ALL
SELECT
  run, CAST(step AS TEXT), NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL,
  NULL, total,
  compute, v0, 0.0, infeed, outfeed, idle, transfer,
  infeed_percent_average, infeed_percent_min, infeed_percent_max,
  step
FROM xprof__tpu_steps
ORDER BY run, step;

-- The step table summed up over the steps: one row per run and metric.
--
-- Empty for a profile without step markers.
--
-- Example:
--   SELECT average, standard_deviation FROM xprof_input_pipeline_analyzer_summary
--   WHERE metric = 'steptime_ms';
CREATE TEMP VIEW xprof_input_pipeline_analyzer_summary(
  -- The run.
  run,
  -- As XProf's properties begin, such as 'tc_idle_ms'. 'steptime_ms' is each step on its slowest
  -- host; 'tc_active_ms' is the TensorCores' mean compute without waits; 'sc_' is for SparseCores.
  metric,
  -- Its mean.
  average,
  -- Its sample standard deviation.
  standard_deviation,
  -- Its lowest value.
  minimum,
  -- Its highest value.
  maximum,
  -- The number of steps.
  steps
) AS
WITH generic_metrics(metric) AS (
  VALUES
    ('device_compute_time_ms'), ('device_to_device_time_ms'), ('device_collectives_time_ms'),
    ('host_compute_time_ms'), ('infeed_time_ms'), ('outfeed_time_ms'), ('other_time_ms'),
    ('kernel_launch_time_ms'), ('compile_time_ms')
),
tpu_metrics(metric) AS (
  VALUES
    ('tc_compute_ms'), ('tc_active_ms'), ('tc_infeed_ms'), ('tc_outfeed_ms'), ('tc_idle_ms'),
    ('host_transfer_ms'), ('scv0_compute_ms'), ('infeed_percent'), ('active_steptime_ms'),
    ('sc_step_time_ms'), ('sc_compute_ms'), ('sc_active_ms'), ('sc_infeed_ms'),
    ('sc_outfeed_ms'), ('sc_idle_ms')
),
samples(run, metric, value) AS (
  SELECT run, 'steptime_ms', slowest_ms FROM xprof__slowest_steps
  UNION ALL
  SELECT
    run,
    metric,
    CASE metric
      WHEN 'device_compute_time_ms' THEN device_compute
      WHEN 'device_to_device_time_ms' THEN device_to_device
      WHEN 'device_collectives_time_ms' THEN collectives
      WHEN 'host_compute_time_ms' THEN host_compute
      WHEN 'infeed_time_ms' THEN infeed
      WHEN 'outfeed_time_ms' THEN outfeed
      WHEN 'other_time_ms' THEN other
      ELSE 0.0
    END
  FROM xprof__generic_steps
  CROSS JOIN generic_metrics
  UNION ALL
  SELECT
    run,
    metric,
    CASE metric
      WHEN 'tc_compute_ms' THEN compute
      WHEN 'tc_active_ms' THEN active
      WHEN 'tc_infeed_ms' THEN infeed
      WHEN 'tc_outfeed_ms' THEN outfeed
      WHEN 'tc_idle_ms' THEN idle
      WHEN 'host_transfer_ms' THEN transfer
      WHEN 'scv0_compute_ms' THEN v0
      WHEN 'infeed_percent' THEN infeed_percent_max
      WHEN 'active_steptime_ms' THEN max(active, coalesce(sc_active, 0.0))
      WHEN 'sc_step_time_ms' THEN sc_step
      WHEN 'sc_compute_ms' THEN sc_compute
      WHEN 'sc_active_ms' THEN sc_active
      WHEN 'sc_infeed_ms' THEN sc_infeed
      WHEN 'sc_outfeed_ms' THEN sc_outfeed
      WHEN 'sc_idle_ms' THEN sc_idle
    END
  FROM xprof__tpu_steps
  CROSS JOIN tpu_metrics
),
moments AS (
  SELECT
    run,
    metric,
    avg(value) AS average,
    (total(value * value) - total(value) * avg(value)) / (count(*) - 1) AS variance,
    min(value) AS minimum,
    max(value) AS maximum,
    count(*) AS steps
  FROM samples
  WHERE value IS NOT NULL
  GROUP BY run, metric
)
SELECT
  run,
  metric,
  average,
  CASE WHEN minimum = maximum OR variance <= 0 THEN 0.0 ELSE (
    -- SQLite may lack sqrt(). Newton's method descends to the root from above.
    WITH RECURSIVE guesses(root) AS (
      SELECT max(variance, 1.0)
      UNION ALL
      SELECT (root + variance / root) / 2 FROM guesses WHERE (root + variance / root) / 2 < root
    )
    SELECT min(root) FROM guesses
  ) END,
  minimum,
  maximum,
  steps
FROM moments
ORDER BY run, metric <> 'steptime_ms', metric;

-- The TPU core that waited longest for input in each step: one row per step in which any waited.
--
-- Empty unless a TPU waited for input.
--
-- Example:
--   SELECT host, plane, count(*) AS steps FROM xprof_input_pipeline_analyzer_cores GROUP BY 1, 2;
CREATE TEMP VIEW xprof_input_pipeline_analyzer_cores(
  -- The run.
  run,
  -- The step, as in aligned_steps.
  step,
  -- The host's name inside its file and the device's number; 'unknown' without core details.
  core_name,
  -- The host.
  host,
  -- The core's plane.
  plane,
  -- How long it waited.
  infeed_ms
) AS
WITH ranked AS (
  SELECT
    run,
    step,
    host,
    core_id,
    is_sparse,
    infeed_ps,
    row_number() OVER (PARTITION BY run, step ORDER BY infeed_ps DESC, host_index, core_id) AS rank
  FROM xprof_aligned_steps
  CROSS JOIN xprof_fact_step_db_cores USING (run, host, group_id)
  WHERE NOT is_sparse AND infeed_ps > 0
)
SELECT
  run,
  step,
  coalesce(hostname || ':' || device_ordinal, 'unknown'),
  host,
  min(plane),
  infeed_ps / 1e9
FROM ranked
CROSS JOIN xprof_fact_environment USING (run, host)
CROSS JOIN xprof_fact_tpu_cores USING (run, host, core_id, is_sparse)
WHERE rank = 1
GROUP BY run, step
ORDER BY run, step;

-- The host's input ops, such as the stages of tf.data: one row per op, by self time.
--
-- Empty unless the input pipeline is instrumented, as tf.data and Grain are.
--
-- Example:
--   SELECT opName, category, selfTimeInMs FROM xprof_input_pipeline_analyzer_ops LIMIT 5;
CREATE TEMP VIEW xprof_input_pipeline_analyzer_ops(
  -- The run.
  run,
  -- The op.
  opName,
  -- How often it ran.
  count,
  -- Its time, with the ops inside it.
  timeInMs,
  -- That as a fraction of all input ops' self time, despite the name.
  timeInPercent,
  -- Its time without them.
  selfTimeInMs,
  -- That as such a fraction.
  selfTimeInPercent,
  -- 'Enqueue', 'Demanded file read', 'Advanced file read' (ahead of need), 'Preprocessing' or
  -- 'Unknown'.
  category
) AS
WITH host_ops AS (
  SELECT
    run,
    name,
    max(type) AS category,
    sum(occurrences) AS occurrences,
    sum(time_ps) AS time_ps,
    sum(self_ps) AS self_ps
  FROM xprof_fact_host_op_records
  GROUP BY run, stage, name
),
classified AS (
  SELECT
    *,
    CASE
      WHEN lower(category) = 'enqueue' OR category GLOB 'InfeedEnqueue*' OR category = 'MemcpyHToD'
        THEN 'Enqueue'
      WHEN lower(category) = 'read' THEN 'Demanded file read'
      WHEN lower(category) = 'preprocessing' THEN 'Preprocessing'
      WHEN lower(category) = 'unknown' THEN 'Unknown'
      WHEN category IS NOT 'Dataset' THEN NULL
      WHEN NOT (
        name GLOB '*::TFRecord' OR name GLOB '*::TextLine' OR name GLOB '*::FixedLengthRecord'
        OR name GLOB '*::SSTable' OR name GLOB '*::RecordIO' OR name GLOB '*::ArrayRecord'
      ) THEN 'Preprocessing'
      WHEN instr(name, '::MemoryReader') OR instr(name, '::MemoryWriter')
        OR instr(name, '::Interleave') OR instr(name, '::Prefetch') OR instr(name, '::ParallelMap')
        THEN 'Advanced file read'
      ELSE 'Demanded file read'
    END AS kind
  FROM host_ops
)
SELECT
  run,
  name,
  occurrences,
  time_ps / 1e9,
  coalesce(time_ps / total(self_ps) OVER (PARTITION BY run), 0.0),
  self_ps / 1e9,
  coalesce(self_ps / total(self_ps) OVER (PARTITION BY run), 0.0),
  kind
FROM classified
WHERE kind IS NOT NULL
ORDER BY run, self_ps DESC, name;

-- XProf's estimate of where the host's input time goes: one row per run, in µs.
--
-- If anything is enqueued, XProf scales the other parts so that enqueueing has the share of them
-- that it has of a step; they are then far from what was measured. input_pipeline_analyzer_ops has
-- the measured times.
--
-- Example:
--   SELECT preprocessing_us, demanded_file_read_us FROM xprof_input_pipeline_analyzer_host_time;
CREATE TEMP VIEW xprof_input_pipeline_analyzer_host_time(
  -- The run.
  run,
  -- Sending data to the device.
  enqueue_us,
  -- Reading files when their data is needed.
  demanded_file_read_us,
  -- Reading files ahead of need.
  advanced_file_read_us,
  -- Transforming the data.
  preprocessing_us,
  -- The estimated time that no op accounts for. The spelling is XProf's.
  unclassified_nonequeue_us
) AS
WITH measured AS (
  SELECT
    run,
    1e3 * total(selfTimeInMs) FILTER (WHERE category = 'Enqueue') AS enqueue,
    1e3 * total(selfTimeInMs) FILTER (WHERE category = 'Demanded file read') AS demanded,
    1e3 * total(selfTimeInMs) FILTER (WHERE category = 'Advanced file read') AS advanced,
    1e3 * total(selfTimeInMs) FILTER (WHERE category = 'Preprocessing') AS preprocessing
  FROM xprof_input_pipeline_analyzer_ops
  GROUP BY run
),
infeeds AS (
  SELECT run, total(infeed_enqueue_ps) / total(infeed_interval_ps) AS enqueue_share
  FROM xprof_fact_host_op_totals
  GROUP BY run
),
copies AS (
  SELECT run, avg(host_to_device) AS copy_ms FROM xprof__generic_steps GROUP BY run
),
estimated AS (
  SELECT
    run,
    enqueue,
    demanded,
    advanced,
    preprocessing,
    demanded + advanced + preprocessing AS others,
    coalesce(
      enqueue * (1 / min(coalesce(enqueue_share, copy_ms / step_ms), 1.0) - 1),
      demanded + advanced + preprocessing
    ) AS others_estimate
  FROM xprof__hardware
  LEFT JOIN infeeds USING (run)
  LEFT JOIN measured USING (run)
  LEFT JOIN copies USING (run)
  LEFT JOIN xprof__step_times USING (run)
)
SELECT
  run,
  coalesce(enqueue, 0.0),
  coalesce(others_estimate * demanded / others, 0.0),
  coalesce(others_estimate * advanced / others, 0.0),
  coalesce(others_estimate * preprocessing / others, 0.0),
  iif(others = 0, others_estimate, 0.0)
FROM estimated;

-- What limits the steps, by XProf's thresholds: one row per run.
--
-- The shares are of the summed `stepTimeMs`, 0 to 100, and NULL without steps. On a GPU, XProf does
-- not look at the host, and takes any idle time for a hint of slow input; idle_gaps has the causes.
--
-- Example:
--   SELECT bottleneck, input_conclusion FROM xprof_input_pipeline_analyzer_verdicts;
CREATE TEMP VIEW xprof_input_pipeline_analyzer_verdicts(
  -- The run.
  run,
  -- 'host' from 20% of input; 'both' from 5%, or from 3% of other time; else 'device'. 'unknown'
  -- without steps.
  bottleneck,
  -- The same in a sentence.
  input_conclusion,
  -- A sentence if a TPU spends 5% or more on output; else empty.
  output_conclusion,
  -- 'high' from 15% of collectives, 'moderate' from 3%, else 'no'. Always 'no' on a TPU.
  device_collectives_bottleneck,
  -- The same in a sentence; empty for 'no'.
  device_collectives_statement,
  -- Likewise for other time, unless `bottleneck` has blamed that on input.
  all_other_bottleneck,
  -- The same in a sentence; empty for 'no'.
  all_other_statement,
  -- The share of input.
  input_percent,
  -- The share of output.
  output_percent,
  -- The share of collectives. NULL on a TPU.
  device_collectives_percent,
  -- The share of other time. NULL on a TPU.
  all_other_percent
) AS
WITH shares AS (
  SELECT
    run,
    100 * sum(coalesce(infeedTimeMs, tcInfeedTimeMs)) / sum(stepTimeMs) AS input,
    100 * sum(coalesce(outfeedTimeMs, tcOutfeedTimeMs)) / sum(stepTimeMs) AS output,
    100 * sum(deviceCollectivesTimeMs) / sum(stepTimeMs) AS collectives,
    100 * sum(otherTimeMs) / sum(stepTimeMs) AS other
  FROM xprof_input_pipeline_analyzer
  GROUP BY run
)
SELECT
  run,
  CASE
    WHEN input IS NULL THEN 'unknown'
    WHEN input >= 20 THEN 'host'
    WHEN input >= 5 OR other >= 3 THEN 'both'
    ELSE 'device'
  END,
  CASE
    WHEN input IS NULL THEN 'Without steps there is no telling what limits the program.'
    WHEN input >= 20 THEN printf('Input takes %.1f%% of the step time. Speed it up first.', input)
    WHEN input >= 5 THEN printf('Input takes %.1f%% of the step time, enough to matter.', input)
    WHEN other >= 3
      THEN printf('%.1f%% of the step time is unexplained. It may be input, or Python.', other)
    ELSE printf('Input takes only %.1f%% of the step time. Look elsewhere.', input)
  END,
  CASE
    WHEN platform <> 'TPU' THEN ''
    WHEN output >= 20 THEN printf('Output takes %.1f%% of the step time. Send less back.', output)
    WHEN output >= 5 THEN printf('Output takes %.1f%% of the step time, enough to matter.', output)
    ELSE ''
  END,
  CASE WHEN collectives >= 15 THEN 'high' WHEN collectives >= 3 THEN 'moderate' ELSE 'no' END,
  iif(collectives >= 3, printf('Collectives take %.1f%% of the step time.', collectives), ''),
  CASE WHEN input < 5 THEN 'no' WHEN other >= 15 THEN 'high' WHEN other >= 3 THEN 'moderate'
    ELSE 'no' END,
  iif(input >= 5 AND other >= 3, printf('%.1f%% of the step time is unexplained.', other), ''),
  input,
  output,
  collectives,
  other
FROM xprof__hardware
LEFT JOIN shares USING (run);

-- The peaks that XProf draws its rooflines from: one row per run.
--
-- They are those of one device, and 0 where the profile does not tell. A ridge point is the
-- intensity, in FLOPs per byte, above which an op can reach the peak FLOP rate.
--
-- Example:
--   SELECT device_type, peak_flop_rate, peak_hbm_bw, hbm_ridge_point FROM roofline_model_peaks;
CREATE TEMP VIEW xprof_roofline_model_peaks(
  -- The run's name.
  run,
  -- Such as 'TPU v6 Lite'.
  device_type,
  -- GFLOP/s.
  peak_flop_rate,
  -- GiB/s of main memory.
  peak_hbm_bw,
  -- GiB/s from a TPU's CMEM.
  peak_cmem_read_bw,
  -- GiB/s to a TPU's CMEM.
  peak_cmem_write_bw,
  -- GiB/s from a TPU's VMEM.
  peak_vmem_read_bw,
  -- GiB/s to a TPU's VMEM, or of a GPU's shared memory.
  peak_vmem_write_bw,
  -- The ridge point of main memory.
  hbm_ridge_point,
  -- That of reading CMEM.
  cmem_read_ridge_point,
  -- That of writing CMEM.
  cmem_write_ridge_point,
  -- That of reading VMEM.
  vmem_read_ridge_point,
  -- That of writing VMEM, or of shared memory.
  vmem_write_ridge_point,
  -- 1 if two TensorCores act as one. XProf reports this and the next two as 0 for several hosts.
  megacore,
  -- 1 if the TPU has CMEM.
  has_cmem,
  -- 1 if it has one VMEM for its TensorCores.
  has_merged_vmem,
  -- On a TPU, op time at the nominal clock rate over the measured op time; else 0.
  time_scale_multiplier
) AS
SELECT
  run,
  device_type,
  gflops,
  hbm / 1.073741824,
  cmem_read / 1.073741824,
  cmem_write / 1.073741824,
  vmem_read / 1.073741824,
  vmem_write / 1.073741824,
  coalesce(gflops / hbm, 0.0),
  coalesce(gflops / cmem_read, 0.0),
  coalesce(gflops / cmem_write, 0.0),
  coalesce(gflops / vmem_read, 0.0),
  coalesce(gflops / vmem_write, 0.0),
  has_megacore,
  has_cmem,
  has_merged_vmem,
  coalesce((
    SELECT total(normalized_op_ps) / sum(op_ps) FROM xprof_fact_op_totals AS t WHERE t.run = roof.run
  ), 0.0)
FROM xprof__roofs AS roof
ORDER BY run;

-- The peaks, in GB/s, that XProf measures efficiency against: one row per run. It leaves out
-- some memories that it does consider for `bound_by`.
CREATE TEMP VIEW xprof__roofs AS
SELECT
  *,
  peak_gflops AS gflops,
  peak_hbm_gbps AS hbm,
  has_cmem * peak_cmem_read_gbps AS cmem_read,
  has_cmem * peak_cmem_write_gbps AS cmem_write,
  (has_merged_vmem AND NOT has_cmem) * peak_vmem_read_gbps AS vmem_read,
  (has_merged_vmem AND NOT has_cmem) * peak_vmem_write_gbps + peak_shared_gbps AS vmem_write
FROM xprof__hardware;

-- The rows for the whole profile: each block's 'Program' row, then its ops by self time.
CREATE TEMP VIEW xprof__roofline_totals AS
WITH blocks(with_feeds) AS (VALUES (1), (0)),
records AS (
  SELECT
    host.run, with_feeds, 0 AS is_op, 'Program' AS name, '0' AS program_id,
    NULL AS host, NULL AS record, 1 AS occurrences,
    (SELECT total(total_ps) FROM xprof_fact_op_totals WHERE run = host.run) - (
      SELECT total(time_ps) FROM xprof_fact_op_records
      WHERE run = host.run AND NOT with_feeds AND is_feed AND parent_name IS NULL
    ) AS time_ps,
    0 AS self_ps, 0 AS dma_stall_ps, total(flops) AS flops, total(model_flops) AS model_flops,
    total(bytes) AS bytes, iif(sum(has_breakdown), total(hbm_bytes), total(bytes)) AS hbm_bytes,
    total(cmem_read_bytes) AS cmem_read_bytes, total(cmem_write_bytes) AS cmem_write_bytes,
    total(vmem_read_bytes) AS vmem_read_bytes, total(vmem_write_bytes) AS vmem_write_bytes
  FROM xprof_fact_op_totals AS host
  CROSS JOIN blocks
  LEFT JOIN xprof_fact_op_records AS op
    ON op.run = host.run AND op.host = host.host
      AND parent_name IS NULL AND NOT is_container AND is_feed <= with_feeds
  GROUP BY with_feeds, host.run
  UNION ALL
  SELECT
    run, with_feeds, 1, name, program_id,
    host, record, occurrences, time_ps, self_ps,
    dma_stall_ps, flops, model_flops,
    bytes, hbm_bytes,
    cmem_read_bytes, cmem_write_bytes,
    vmem_read_bytes, vmem_write_bytes
  FROM xprof__op_records CROSS JOIN blocks
  WHERE parent_name IS NULL AND is_feed <= with_feeds
)
SELECT
  *,
  'Total' AS step,
  1 AS steps,
  sum(is_op) OVER in_order AS rank,
  total(self_ps) OVER in_order AS cumulative_ps,
  total(time_ps) FILTER (WHERE NOT is_op) OVER in_order AS whole_ps
FROM records
WINDOW in_order AS (
  PARTITION BY run, -with_feeds
  ORDER BY is_op, self_ps DESC, name, program_id
  ROWS UNBOUNDED PRECEDING
);

-- The 'Program' rows of all steps together, then of each step, in the same columns.
CREATE TEMP VIEW xprof__roofline_steps AS
WITH readings(with_feeds, per_step) AS (VALUES (1, 0), (1, 1), (0, 0), (0, 1)),
parts AS (
  SELECT
    steps.run, step, total_ps, is_feed, time_ps, flops, model_flops, bytes, has_breakdown, hbm_bytes,
    cmem_read_bytes, cmem_write_bytes, vmem_read_bytes, vmem_write_bytes
  FROM xprof__shared_steps AS steps
  LEFT JOIN xprof_fact_step_costs AS cost
    ON cost.run = steps.run AND cost.host = steps.host AND cost.group_id = steps.group_id
      AND (NOT is_feed OR time_ps > 0 OR bytes > 0)
  WHERE trimmed = 1
  -- There is an 'Average' row even without steps.
  UNION ALL
  SELECT run, NULL, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0 FROM xprof_fact_op_totals
),
-- A window, since `WHERE run = ?` would not pass through a GROUP BY here.
sums AS (
  SELECT
    run,
    with_feeds,
    iif(per_step, step, NULL) AS number,
    -- One host has one such row per step. Several have more, but number their steps without gaps.
    min(
      count(step) FILTER (WHERE is_feed IS NOT 1) OVER same_row,
      max(step) OVER same_row - min(step) OVER same_row + 1
    ) AS steps,
    total(total_ps - time_ps * (is_feed > with_feeds)) OVER same_row AS time_ps,
    total(flops * (is_feed <= with_feeds)) OVER same_row AS flops,
    total(model_flops * (is_feed <= with_feeds)) OVER same_row AS model_flops,
    total(bytes * (is_feed <= with_feeds)) OVER same_row AS bytes,
    total(has_breakdown * (is_feed <= with_feeds)) OVER same_row AS has_breakdown,
    total(hbm_bytes * (is_feed <= with_feeds)) OVER same_row AS hbm_bytes,
    total(cmem_read_bytes * (is_feed <= with_feeds)) OVER same_row AS cmem_read_bytes,
    total(cmem_write_bytes * (is_feed <= with_feeds)) OVER same_row AS cmem_write_bytes,
    total(vmem_read_bytes * (is_feed <= with_feeds)) OVER same_row AS vmem_read_bytes,
    total(vmem_write_bytes * (is_feed <= with_feeds)) OVER same_row AS vmem_write_bytes,
    row_number() OVER same_row = 1 AS is_kept
  FROM parts CROSS JOIN readings
  WHERE step IS NOT NULL OR NOT per_step
  WINDOW same_row AS (PARTITION BY run, -with_feeds, iif(per_step, step, NULL))
)
SELECT
  run, with_feeds, 0 AS is_op, 'Program' AS name, '0' AS program_id,
  NULL AS host, NULL AS record, 1 AS occurrences, time_ps, 0 AS self_ps,
  0 AS dma_stall_ps, flops, model_flops, bytes, iif(has_breakdown, hbm_bytes, bytes) AS hbm_bytes,
  cmem_read_bytes, cmem_write_bytes, vmem_read_bytes, vmem_write_bytes,
  coalesce(CAST(number AS TEXT), 'Average') AS step, steps, 0 AS rank, 0 AS cumulative_ps,
  time_ps AS whole_ps
FROM sums
WHERE is_kept AND EXISTS (SELECT 1 FROM xprof_fact_op_totals WHERE run = sums.run);

-- XProf's Roofline Model: a 'Program' row for each run and one row per op, then 'Program' rows for
-- the average step and each step.
--
-- All rows come twice, with and then without the ops that feed data to and from the host, so
-- filter on include_infeed_outfeed. Rates are those of one device; roofline_model_peaks has the
-- peaks. XProf's rows for GPU steps are all 0. Empty for a profile with no device.
--
-- Example:
--   SELECT operation, bound_by, roofline_efficiency FROM roofline_model
--   WHERE step = 'Total' AND include_infeed_outfeed AND rank BETWEEN 1 AND 5;
CREATE TEMP VIEW xprof_roofline_model(
  -- The run's name.
  run,
  -- 'Total', 'Average', or a step's number.
  step,
  -- 1 for the op with most self time. 0 for a 'Program' row.
  rank,
  -- XLA's category, or 'Program'.
  category,
  -- The op's name, or 'Program'.
  operation,
  -- How many events it has.
  occurrences,
  -- Their time in microseconds, over all devices. For 'Average', per step.
  total_time,
  -- The same per occurrence. For 'Average' XProf gives the time of all steps.
  avg_time,
  -- Their time in microseconds, nested ops left out.
  total_self_time,
  -- The same per occurrence.
  avg_self_time,
  -- Self time as a share of all device time, from 0 to 1.
  total_self_time_percent,
  -- The running sum of those shares.
  cumulative_total_self_time_percent,
  -- The share of its time stalled on DMA, from 0 to 1.
  dma_stall_percent,
  -- GFLOP/s, with arithmetic on narrow types scaled to the device's 16-bit rate.
  measured_flop_rate,
  -- GFLOP/s.
  model_flop_rate,
  -- GiB/s to and from all memories.
  measured_memory_bw,
  -- GiB/s to and from main memory.
  hbm_bw,
  -- GiB/s from a TPU's CMEM.
  cmem_read_bw,
  -- GiB/s to a TPU's CMEM.
  cmem_write_bw,
  -- GiB/s from a TPU's VMEM.
  vmem_read_bw,
  -- GiB/s to a TPU's VMEM.
  vmem_write_bw,
  -- FLOPs per byte accessed.
  operational_intensity,
  -- FLOPs per byte of main memory.
  hbm_operational_intensity,
  -- FLOPs per byte read from CMEM.
  cmem_read_operational_intensity,
  -- FLOPs per byte written to CMEM.
  cmem_write_operational_intensity,
  -- FLOPs per byte read from VMEM.
  vmem_read_operational_intensity,
  -- FLOPs per byte written to VMEM.
  vmem_write_operational_intensity,
  -- The intensity that belongs to bound_by.
  bottleneck_operational_intensity,
  -- The resource nearest its peak: 'Compute', 'HBM', 'VMEM Read' and so on, or 'Unknown'.
  bound_by,
  -- Its time in microseconds, per device.
  total_time_per_core,
  -- Its time as a share of all device time, from 0 to 1.
  total_time_in_percentage,
  -- The GFLOP/s that it would reach on the roofline.
  optimal_flop_rate,
  -- The larger of the next two. It can exceed 1.
  roofline_efficiency,
  -- Its FLOP rate as a share of the peak.
  compute_efficiency,
  -- The largest of its bandwidths as a share of their peaks.
  max_mem_bw_utilization,
  -- 1 in the rows that count infeeds and outfeeds.
  include_infeed_outfeed,
  -- The op's program; '0' in a 'Program' row.
  hlo_module_id,
  -- 'file:line' of the innermost frame, or empty.
  source_info,
  -- All frames, one 'file:line:column' to a line, innermost first; or empty.
  source_stack
) AS
-- The steps come last, so that a LIMIT spares working them out.
WITH ranked AS (
  SELECT * FROM xprof__roofline_totals
  UNION ALL
  SELECT * FROM xprof__roofline_steps
),
-- CROSS JOIN keeps the order.
rated AS (
  SELECT
    op.*,
    devices,
    coalesce(texts.category, 'Program') AS category,
    texts.source_file || ':' || texts.source_line AS source,
    texts.source_stack,
    nullif(op.time_ps / 1e3, 0) AS time_ns,
    -- How long each resource would need at its peak rate.
    coalesce(op.flops / peak_gflops, 0) AS compute_ns,
    coalesce(op.hbm_bytes / peak_hbm_gbps, 0) AS hbm_ns,
    coalesce(op.cmem_read_bytes / peak_cmem_read_gbps, 0) AS cmem_read_ns,
    coalesce(op.cmem_write_bytes / peak_cmem_write_gbps, 0) AS cmem_write_ns,
    coalesce(op.vmem_read_bytes / peak_vmem_read_gbps, 0) AS vmem_read_ns,
    coalesce(op.vmem_write_bytes / peak_vmem_write_gbps, 0) AS vmem_write_ns,
    coalesce(op.hbm_bytes / peak_shared_gbps, 0) AS shared_ns,
    max(
      coalesce(op.hbm_bytes / roof.hbm, 0),
      coalesce(op.cmem_read_bytes / roof.cmem_read, 0),
      coalesce(op.cmem_write_bytes / roof.cmem_write, 0),
      coalesce(op.vmem_read_bytes / roof.vmem_read, 0),
      coalesce(op.vmem_write_bytes / roof.vmem_write, 0)
    ) AS memory_ns
  FROM ranked AS op
  CROSS JOIN xprof__roofs AS roof ON roof.run = op.run
  LEFT JOIN xprof_fact_op_records AS texts
    ON texts.run = op.run AND texts.host = op.host AND texts.record = op.record
  -- XProf has no 'Average' row for a single host with GPUs.
  WHERE NOT (step = 'Average' AND platform = 'GPU' AND hosts = 1)
),
bounded AS (
  SELECT
    *,
    CASE (time_ps > 0)
      * max(compute_ns, hbm_ns, cmem_read_ns, cmem_write_ns, vmem_read_ns, vmem_write_ns, shared_ns)
      WHEN 0 THEN 'Unknown'
      WHEN compute_ns THEN 'Compute'
      WHEN hbm_ns THEN 'HBM'
      WHEN cmem_read_ns THEN 'CMEM Read'
      WHEN cmem_write_ns THEN 'CMEM Write'
      WHEN vmem_read_ns THEN 'VMEM Read'
      WHEN vmem_write_ns THEN 'VMEM Write'
      ELSE 'Shm/L1'
    END AS bound_by
  FROM rated
)
SELECT
  run,
  step,
  rank,
  category,
  name,
  occurrences,
  coalesce(time_ps / 1e6 / steps, 0.0),
  time_ps / 1e6 / occurrences,
  self_ps / 1e6,
  self_ps / 1e6 / occurrences,
  coalesce(self_ps / whole_ps, 0.0),
  coalesce(cumulative_ps / whole_ps, 0.0),
  coalesce(1.0 * dma_stall_ps / time_ps, 0.0),
  coalesce(flops / time_ns, 0.0),
  coalesce(model_flops / time_ns, 0.0),
  coalesce(bytes / time_ns / 1.073741824, 0.0),
  coalesce(hbm_bytes / time_ns / 1.073741824, 0.0),
  coalesce(cmem_read_bytes / time_ns / 1.073741824, 0.0),
  coalesce(cmem_write_bytes / time_ns / 1.073741824, 0.0),
  coalesce(vmem_read_bytes / time_ns / 1.073741824, 0.0),
  coalesce(vmem_write_bytes / time_ns / 1.073741824, 0.0),
  coalesce(flops / bytes, 0.0),
  coalesce(flops / hbm_bytes, 0.0),
  coalesce(flops / cmem_read_bytes, 0.0),
  coalesce(flops / cmem_write_bytes, 0.0),
  coalesce(flops / vmem_read_bytes, 0.0),
  coalesce(flops / vmem_write_bytes, 0.0),
  coalesce(flops / CASE bound_by
    WHEN 'Unknown' THEN NULL
    WHEN 'Compute' THEN bytes
    WHEN 'CMEM Read' THEN cmem_read_bytes
    WHEN 'CMEM Write' THEN cmem_write_bytes
    WHEN 'VMEM Read' THEN vmem_read_bytes
    WHEN 'VMEM Write' THEN vmem_write_bytes
    ELSE hbm_bytes
  END, 0.0),
  bound_by,
  coalesce(time_ps / 1e6 / steps / devices, 0.0),
  coalesce(time_ps / whole_ps, 0.0),
  coalesce(flops * (time_ps > 0) / max(compute_ns, memory_ns), 0.0),
  coalesce(max(compute_ns, memory_ns) / time_ns, 0.0),
  coalesce(compute_ns / time_ns, 0.0),
  coalesce(memory_ns / time_ns, 0.0),
  with_feeds,
  program_id,
  coalesce(source, ''),
  coalesce(source_stack, '')
FROM bounded;

-- XProf's HLO Op Stats: one row per run and device op, by self time.
--
-- Times are totals over all devices, so rates are those of one device. A SparseCore op follows
-- the TensorCore op that launched it. On a GPU, XProf counts each kernel of an op as an occurrence
-- and gives most library calls no FLOPs; op_stats has the true figures.
-- Empty for a profile with no device ops, and for a GPU profile whose kernels name no op.
--
-- Example:
--   SELECT hlo_op_name, category, total_self_time FROM hlo_stats LIMIT 5;
CREATE TEMP VIEW xprof_hlo_stats(
  -- The run's name.
  run,
  -- 1 for the op with most self time. 0 for a SparseCore op.
  rank,
  -- The program that the op is part of; '0' for a kernel of a framework op.
  program_id,
  -- XLA's category, such as 'loop fusion'.
  category,
  -- The op's name, unique within its program.
  hlo_op_name,
  -- Its HLO text.
  hlo_op_expression,
  -- The framework op that it comes from, as 'name:type'.
  tf_op_name,
  -- How many events it has.
  occurrences,
  -- Their time in microseconds, nested ops included.
  total_time,
  -- The same per occurrence.
  avg_time,
  -- Their time in microseconds, nested ops left out.
  total_self_time,
  -- The same per occurrence.
  avg_self_time,
  -- Self time as a share of all device time, idle time included, from 0 to 100.
  total_self_time_percent,
  -- The running sum of those shares.
  cumulative_total_self_time_percent,
  -- The share of its time stalled on DMA, from 0 to 100.
  dma_stall_percent,
  -- GFLOP/s.
  model_flop_rate,
  -- GFLOP/s, with arithmetic on narrow types scaled to the device's 16-bit rate.
  normalized_flop_rate,
  -- GiB/s to and from all memories.
  measured_memory_bw,
  -- GiB/s to and from main memory.
  hbm_bw,
  -- GiB/s from a TPU's CMEM.
  cmem_read_bw,
  -- GiB/s to a TPU's CMEM.
  cmem_write_bw,
  -- FLOPs per byte accessed.
  operational_intensity,
  -- The resource nearest its peak: 'Compute', 'HBM', 'VMEM Read' and so on, or 'Unknown'.
  bound_by,
  -- 'Yes' if it recomputes a value to save memory, else 'No'.
  hlo_rematerialization,
  -- 'Yes' if it hands work to the host, else 'No'.
  outside_compilation,
  -- Always 'No'.
  autotuned,
  -- 'file:line' of the innermost frame, or empty.
  source_info,
  -- 'TensorCore', 'SparseCore', or empty.
  core_type,
  -- For a SparseCore op, the op that launched it; else empty.
  parent_op_name,
  -- Energy in joules; 0 if it was not recorded.
  vdd_energy,
  -- All frames, one 'file:line:column' to a line, innermost first; or empty.
  source_stack
) AS
WITH lone AS (
  SELECT *, count(*) OVER by_self_time AS rank, sum(self_ps) OVER by_self_time AS cumulative_ps
  FROM xprof__lone_ops
  WINDOW by_self_time AS (
    PARTITION BY run ORDER BY self_ps DESC, name, program_id ROWS UNBOUNDED PRECEDING
  )
),
merged AS (
  SELECT
    *,
    sum(parent_name IS NULL) OVER by_self_time,
    sum(iif(parent_name IS NULL, self_ps, 0)) OVER by_self_time
  FROM xprof__merged_ops
  WINDOW by_self_time AS (
    PARTITION BY run
    -- A SparseCore op sorts with its parent, then after it.
    ORDER BY
      coalesce(parent_self_ps, self_ps) DESC,
      coalesce(parent_name, name),
      coalesce(parent_program_id, program_id),
      iif(parent_name IS NULL, NULL, -self_ps),
      name,
      program_id
    ROWS UNBOUNDED PRECEDING
  )
),
-- Apart from their windows, which `WHERE run = ?` would not pass in a UNION.
ranked AS (SELECT * FROM lone UNION ALL SELECT * FROM merged),
-- The texts are joined on last, and CROSS JOIN keeps the order, so a LIMIT reads few of them.
described AS (
  SELECT
    op.*,
    texts.category,
    texts.provenance,
    texts.core_type,
    texts.source_file || ':' || texts.source_line AS source,
    texts.source_stack,
    texts.expression,
    coalesce(nullif(texts.expression, ''), op.name) AS shown,
    nullif(op.time_ps / 1e3, 0) AS time_ns,
    iif(op.parent_name IS NULL, coalesce(100.0 / whole.total_ps, 0.0), 0.0) AS percent_per_ps,
    -- How long each resource would need at its peak rate.
    coalesce(op.flops / device.peak_gflops, 0) AS compute_ns,
    coalesce(op.hbm_bytes / device.peak_hbm_gbps, 0) AS hbm_ns,
    coalesce(op.cmem_read_bytes / device.peak_cmem_read_gbps, 0) AS cmem_read_ns,
    coalesce(op.cmem_write_bytes / device.peak_cmem_write_gbps, 0) AS cmem_write_ns,
    coalesce(op.vmem_read_bytes / device.peak_vmem_read_gbps, 0) AS vmem_read_ns,
    coalesce(op.vmem_write_bytes / device.peak_vmem_write_gbps, 0) AS vmem_write_ns,
    coalesce(op.hbm_bytes / device.peak_shared_gbps, 0) AS shared_ns
  FROM ranked AS op
  CROSS JOIN xprof__hardware AS device ON device.run = op.run
  CROSS JOIN xprof__device_time AS whole ON whole.run = op.run
  CROSS JOIN xprof_fact_op_records AS texts
    ON texts.run = op.run AND texts.host = op.host AND texts.record = op.record
)
SELECT
  run,
  iif(parent_name IS NULL, rank, 0),
  program_id,
  category,
  substr(shown, 1 + (shown GLOB '%*'), instr(shown || ' = ', ' = ') - 1 - (shown GLOB '%*')),
  shown,
  provenance,
  occurrences,
  time_ps / 1e6,
  time_ps / 1e6 / occurrences,
  self_ps / 1e6,
  self_ps / 1e6 / occurrences,
  self_ps * percent_per_ps,
  cumulative_ps * percent_per_ps,
  coalesce(100.0 * dma_stall_ps / time_ps, 0.0),
  coalesce(model_flops / time_ns, 0.0),
  coalesce(flops / time_ns, 0.0),
  coalesce(bytes / time_ns / 1.073741824, 0.0),
  coalesce(hbm_bytes / time_ns / 1.073741824, 0.0),
  coalesce(cmem_read_bytes / time_ns / 1.073741824, 0.0),
  coalesce(cmem_write_bytes / time_ns / 1.073741824, 0.0),
  coalesce(flops / bytes, 0.0),
  CASE (time_ps > 0) * max(compute_ns, hbm_ns, cmem_read_ns, cmem_write_ns, vmem_read_ns, vmem_write_ns, shared_ns)
    WHEN 0 THEN 'Unknown'
    WHEN compute_ns THEN 'Compute'
    WHEN hbm_ns THEN 'HBM'
    WHEN cmem_read_ns THEN 'CMEM Read'
    WHEN cmem_write_ns THEN 'CMEM Write'
    WHEN vmem_read_ns THEN 'VMEM Read'
    WHEN vmem_write_ns THEN 'VMEM Write'
    ELSE 'Shm/L1'
  END,
  iif(instr(substr(expression, 1, instr(expression || '=', '=')), '.remat')
    OR instr(provenance, 'rematted_computation'), 'Yes', 'No'),
  iif(provenance GLOB '*:XlaSendToHost' OR provenance GLOB '*:XlaRecvFromHost'
    OR (instr(expression, 'send-done') AND instr(expression, 'is_host_transfer=true')), 'Yes', 'No'),
  'No',
  coalesce(source, ''),
  core_type,
  coalesce(parent_name, ''),
  energy_j,
  source_stack
FROM described;

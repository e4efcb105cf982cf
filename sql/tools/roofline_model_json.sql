-- XProf's roofline_model as JSON: one row per run. It holds the table, with the
-- peaks as its properties, and a table of warnings.
--
-- Example:
--   SELECT length(json) FROM xprof_roofline_model_json;
CREATE TEMP VIEW xprof_roofline_model_json(
  -- The run's name.
  run,
  -- The document.
  json
) AS
-- On a GPU a column has the other label if there is one, and is left out if that is NULL.
WITH columns(id, label, type, gpu_label) AS (
  VALUES
    ('step', 'Step', 'string', ''),
    ('rank', 'Rank', 'number', ''),
    ('category', 'Category', 'string', ''),
    ('operation', 'Operation', 'string', ''),
    ('occurrences', '# Occurrences', 'number', ''),
    ('total_time', 'Total Time (us)', 'number', ''),
    ('avg_time', 'Avg. time (us)', 'number', ''),
    ('total_self_time', 'Total self time (us)', 'number', ''),
    ('avg_self_time', 'Avg. self time (us)', 'number', ''),
    ('total_self_time_percent', 'Total self time (%)', 'number', ''),
    ('cumulative_total_self_time_percent', 'Cumulative total self time (%)', 'number', ''),
    ('dma_stall_percent', '%time stalled by DMA', 'number', NULL),
    ('measured_flop_rate', 'Normalized FLOP Rate (GFLOP/s)', 'number', ''),
    ('model_flop_rate', 'Model FLOP Rate (GFLOP/s)', 'number', ''),
    ('measured_memory_bw', 'Memory BW (GiB/s)', 'number', ''),
    ('hbm_bw', 'HBM BW (GiB/s)', 'number', ''),
    ('cmem_read_bw', 'CMEM Read BW (GiB/s)', 'number', NULL),
    ('cmem_write_bw', 'CMEM Write BW (GiB/s)', 'number', NULL),
    ('vmem_read_bw', 'VMEM Read BW (GiB/s)', 'number', NULL),
    ('vmem_write_bw', 'VMEM Write BW (GiB/s)', 'number', 'SHM/L1 BW (GiB/s)'),
    ('operational_intensity', 'Operational Intensity (FLOP/Byte)', 'number', ''),
    ('hbm_operational_intensity', 'HBM Operational Intensity (FLOP/Byte)', 'number', ''),
    ('cmem_read_operational_intensity', 'CMEM Read Operational Intensity (FLOP/Byte)', 'number', NULL),
    ('cmem_write_operational_intensity', 'CMEM Write Operational Intensity (FLOP/Byte)', 'number', NULL),
    ('vmem_read_operational_intensity', 'VMEM Read Operational Intensity (FLOP/Byte)', 'number', NULL),
    ('vmem_write_operational_intensity', 'VMEM Write Operational Intensity (FLOP/Byte)', 'number', 'SHM/L1 Operational Intensity (FLOP/Byte)'),
    ('bottleneck_operational_intensity', 'Bottleneck Operational Intensity (FLOP/Byte)', 'number', ''),
    ('bound_by', 'Bound by', 'string', ''),
    ('total_time_per_core', 'Total Time per core (us)', 'number', ''),
    ('total_time_in_percentage', 'Total Time (%)', 'number', ''),
    ('optimal_flop_rate', 'Optimal FLOP Rate (GFLOP/s)', 'number', ''),
    ('roofline_efficiency', 'Roofline efficiency (%)', 'number', ''),
    ('compute_efficiency', 'FLOP Rate / Peak (%)', 'number', ''),
    ('max_mem_bw_utilization', 'Max memory BW utilization (among supported memories) (%)', 'number', ''),
    ('include_infeed_outfeed', 'Include Infeed/Outfeed', 'boolean', ''),
    ('hlo_module_id', 'Program ID', 'string', ''),
    ('source_info', 'Source Info', 'string', '')
),
ops AS (
  SELECT
    *,
    iif(source_info = '', '', printf(
      '<div class=''source-info-cell'' title=''%s''>%s</div>',
      replace(replace(replace(replace(replace(
        source_stack, '&', '&amp;'), '<', '&lt;'), '>', '&gt;'), '"', '&quot;'), '''', '&#39;'),
      replace(replace(replace(replace(replace(
        source_info, '&', '&amp;'), '<', '&lt;'), '>', '&gt;'), '"', '&quot;'), '''', '&#39;')
    )) AS source_html
  FROM xprof_roofline_model
  ORDER BY run, include_infeed_outfeed DESC, step <> 'Total', step <> 'Average', 0 + step, rank
  -- Keeps SQLite from dropping the order.
  LIMIT -1
),
cells AS (
  SELECT run, json_object('c', json_array(
    json_object('v', step),
    json_object('v', 1.0 * rank),
    json_object('v', category),
    json_object('v', operation),
    json_object('v', 1.0 * occurrences),
    json_object('v', total_time),
    json_object('v', avg_time),
    json_object('v', total_self_time),
    json_object('v', avg_self_time),
    json_object('v', total_self_time_percent),
    json_object('v', cumulative_total_self_time_percent),
    json_object('v', dma_stall_percent),
    json_object('v', measured_flop_rate),
    json_object('v', model_flop_rate),
    json_object('v', measured_memory_bw),
    json_object('v', hbm_bw),
    json_object('v', cmem_read_bw),
    json_object('v', cmem_write_bw),
    json_object('v', vmem_read_bw),
    json_object('v', vmem_write_bw),
    json_object('v', operational_intensity),
    json_object('v', hbm_operational_intensity),
    json_object('v', cmem_read_operational_intensity),
    json_object('v', cmem_write_operational_intensity),
    json_object('v', vmem_read_operational_intensity),
    json_object('v', vmem_write_operational_intensity),
    json_object('v', bottleneck_operational_intensity),
    json_object('v', bound_by),
    json_object('v', total_time_per_core),
    json_object('v', total_time_in_percentage),
    json_object('v', optimal_flop_rate),
    json_object('v', roofline_efficiency),
    json_object('v', compute_efficiency),
    json_object('v', max_mem_bw_utilization),
    json_object('v', json(iif(include_infeed_outfeed, 'true', 'false'))),
    json_object('v', hlo_module_id),
    json_object('v', source_html)
  )) AS json
  FROM ops
),
lines AS (
  SELECT run, iif(
    platform = 'GPU',
    json_remove(json, '$.c[24]', '$.c[23]', '$.c[22]', '$.c[18]', '$.c[17]', '$.c[16]', '$.c[11]'),
    json
  ) AS json
  FROM cells
  CROSS JOIN xprof__hardware USING (run)
  -- With a row for every run, `tables` can lead the join, which then copies no table.
  UNION ALL
  SELECT run, NULL FROM xprof_runs
),
tables AS (SELECT run, group_concat(json) AS rows FROM lines GROUP BY run),
warnings AS (
  SELECT run, json_object('c', json_array(json_object('v', 'WARNING'), json_object('v', message))) AS json
  FROM xprof__step_warnings
  WHERE trimmed = 1
)
SELECT
  run,
  '[{"cols":' || (
    SELECT json_group_array(json_object(
      'id', id, 'label', iif(platform = 'GPU' AND gpu_label <> '', gpu_label, label), 'type', type
    ))
    FROM columns
    WHERE platform <> 'GPU' OR gpu_label IS NOT NULL
  )
  || ',"p":' || json_patch(
    json_object(
      'device_type', iif(platform = 'CPU' AND rows IS NULL, '', peaks.device_type),
      'hbm_ridge_point', printf('%g', peaks.hbm_ridge_point),
      'vmem_write_ridge_point', printf('%g', peaks.vmem_write_ridge_point),
      'peak_flop_rate', printf('%g', peaks.peak_flop_rate),
      'peak_hbm_bw', printf('%g', peaks.peak_hbm_bw),
      'peak_vmem_write_bw', printf('%g', peaks.peak_vmem_write_bw)
    ),
    iif(platform = 'GPU', '{}', json_object(
      'cmem_read_ridge_point', printf('%g', peaks.cmem_read_ridge_point),
      'cmem_write_ridge_point', printf('%g', peaks.cmem_write_ridge_point),
      'vmem_read_ridge_point', printf('%g', peaks.vmem_read_ridge_point),
      'peak_cmem_read_bw', printf('%g', peaks.peak_cmem_read_bw),
      'peak_cmem_write_bw', printf('%g', peaks.peak_cmem_write_bw),
      'peak_vmem_read_bw', printf('%g', peaks.peak_vmem_read_bw),
      'has_cmem', printf('%g', peaks.has_cmem),
      'has_merged_vmem', printf('%g', peaks.has_merged_vmem),
      'megacore', printf('%g', peaks.megacore),
      'time_scale_multiplier', printf('%g', peaks.time_scale_multiplier)
    ))
  )
  || ',"rows":[' || coalesce(rows, '') || (']},' || json_object(
    'cols', json_array(
      json_object('id', 'severity', 'label', 'Severity', 'type', 'string'),
      json_object('id', 'message', 'label', 'Message', 'type', 'string')
    ),
    'rows', json(iif(rows IS NULL, '[]', '[' || coalesce(warnings.json, '') || ']'))
  ) || ']')
FROM tables
CROSS JOIN xprof__hardware USING (run)
CROSS JOIN xprof_roofline_model_peaks AS peaks USING (run)
LEFT JOIN warnings USING (run);

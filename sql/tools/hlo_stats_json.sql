-- XProf's hlo_stats as JSON: one row per run.
--
-- Example:
--   SELECT length(json) FROM xprof_hlo_stats_json;
CREATE TEMP VIEW xprof_hlo_stats_json(
  -- The run's name.
  run,
  -- The document.
  json
) AS
WITH columns(id, label, type) AS (
  VALUES
    ('rank', 'Rank', 'number'),
    ('program_id', 'Program id', 'string'),
    ('category', 'HLO op category', 'string'),
    ('hlo_op_name', 'HLO op name', 'string'),
    ('hlo_op_expression', 'HLO op text', 'string'),
    ('tf_op_name', 'Framework op name', 'string'),
    ('occurrences', '#Occurrences', 'number'),
    ('total_time', 'Total time (us)', 'number'),
    ('avg_time', 'Avg. time (us)', 'number'),
    ('total_self_time', 'Total self time (us)', 'number'),
    ('avg_self_time', 'Avg. self time (us)', 'number'),
    ('total_self_time_percent', 'Total self time (%)', 'number'),
    ('cumulative_total_self_time_percent', 'Cumulative total self time (%)', 'number'),
    ('dma_stall_percent', '%time stalled by DMA', 'number'),
    ('model_flop_rate', 'Model GFLOP/s', 'number'),
    ('normalized_flop_rate', 'Normalized GFLOP/s', 'number'),
    ('measured_memory_bw', 'Measured memory BW (GiB/s)', 'number'),
    ('hbm_bw', 'HBM BW (GiB/s)', 'number'),
    ('cmem_read_bw', 'CMEM Read BW (GiB/s)', 'number'),
    ('cmem_write_bw', 'CMEM Write BW (GiB/s)', 'number'),
    ('operational_intensity', 'Operational intensity (FLOPS/Byte)', 'number'),
    ('bound_by', 'Bound by', 'string'),
    ('hlo_rematerialization', 'Rematerialization', 'string'),
    ('outside_compilation', 'Outside Compilation', 'string'),
    ('autotuned', 'Autotuned', 'string'),
    ('source_info', 'Source Info', 'string'),
    ('core_type', 'TPU core type', 'string'),
    ('parent_op_name', 'Parent op name', 'string'),
    ('vdd_energy', 'VDD Energy (J)', 'number')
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
  FROM xprof_hlo_stats
),
tables AS (
  SELECT run, json_group_array(json_object('c', json_array(
    json_object('v', 1.0 * rank),
    json_object('v', program_id),
    json_object('v', category),
    json_object('v', hlo_op_name),
    json_object('v', hlo_op_expression),
    json_object('v', tf_op_name),
    json_object('v', 1.0 * occurrences),
    json_object('v', total_time),
    json_object('v', avg_time),
    json_object('v', total_self_time),
    json_object('v', avg_self_time),
    json_object('v', total_self_time_percent),
    json_object('v', cumulative_total_self_time_percent),
    json_object('v', dma_stall_percent),
    json_object('v', model_flop_rate),
    json_object('v', normalized_flop_rate),
    json_object('v', measured_memory_bw),
    json_object('v', hbm_bw),
    json_object('v', cmem_read_bw),
    json_object('v', cmem_write_bw),
    json_object('v', operational_intensity),
    json_object('v', bound_by),
    json_object('v', hlo_rematerialization),
    json_object('v', outside_compilation),
    json_object('v', autotuned),
    json_object('v', source_html),
    json_object('v', core_type),
    json_object('v', parent_op_name),
    json_object('v', vdd_energy)
  ))) AS rows
  FROM ops
  GROUP BY run
)
SELECT run, json_object(
  'cols', json((SELECT json_group_array(json_object('id', id, 'label', label, 'type', type)) FROM columns)),
  'rows', json(coalesce(rows, '[]'))
)
FROM xprof_runs
LEFT JOIN tables USING (run);

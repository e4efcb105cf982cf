-- XProf's framework_op_stats as JSON: one row per run. It holds two tables, with and
-- without the IDLE rows.
--
-- Example:
--   SELECT length(json) FROM xprof_framework_op_stats_json;
CREATE TEMP VIEW xprof_framework_op_stats_json(
  -- The run's name.
  run,
  -- The document.
  json
) AS
WITH columns(id, label, type) AS (
  VALUES
    ('rank', 'Rank', 'number'),
    ('host_or_device', 'Host/device', 'string'),
    ('type', 'Operation Type', 'string'),
    ('operation', 'Operation Name', 'string'),
    ('occurrences', '#Occurrences', 'number'),
    ('total_time', 'Total time (us)', 'number'),
    ('avg_time', 'Avg. time (us)', 'number'),
    ('total_self_time', 'Total self-time (us)', 'number'),
    ('avg_self_time', 'Avg. self-time (us)', 'number'),
    ('device_total_self_time_percent', 'Total self-time on Device (%)', 'number'),
    ('device_cumulative_total_self_time_percent', 'Cumulative total-self time on Device (%)', 'number'),
    ('host_total_self_time_percent', 'Total self-time on Host (%)', 'number'),
    ('Host_cumulative_total_self_time_percent', 'Cumulative total-self time on Host (%)', 'number'),
    ('measured_flop_rate', 'Normalized FLOP Rate (GFLOP/s)', 'number'),
    ('model_flop_rate', 'Model FLOP Rate (GFLOP/s)', 'number'),
    ('measured_memory_bw', 'Measured Memory BW (GBytes/Sec)', 'number'),
    ('operational_intensity', 'Operational Intensity (FLOPs/Byte)', 'number'),
    ('gpu_tensorcore_utilization', 'GPU TensorCore utilization', 'number'),
    ('bound_by', 'Bound by', 'string'),
    ('eager', 'Execution mode', 'string')
),
ops AS (
  SELECT
    run,
    with_idle,
    -- XProf takes a profile for one of training if an op's name says that it computes gradients.
    iif(
      type GLOB '[A-Z_]*' AND operation GLOB '[A-Za-z0-9.]*' AND operation NOT GLOB '*[^A-Za-z0-9_./>-]*',
      '/' || operation GLOB '*/gradient_tape/*' OR '/' || operation GLOB '*/gradients*/*',
      (type = '' OR (type GLOB '[a-z_]*' AND instr(operation, type))) AND '/' || operation GLOB '*/transpose(*'
    ) AS is_gradient,
    json_remove(json_object('c', json_array(
      json_object('v', 1.0 * rank),
      json_object('v', host_or_device),
      json_object('v', type),
      json_object('v', operation),
      json_object('v', 1.0 * occurrences),
      json_object('v', total_time),
      json_object('v', avg_time),
      json_object('v', total_self_time),
      json_object('v', avg_self_time),
      json_object('v', device_share),
      json_object('v', device_share_so_far),
      json_object('v', host_share),
      json_object('v', host_share_so_far),
      json_object('v', measured_flop_rate),
      json_object('v', model_flop_rate),
      json_object('v', measured_memory_bw),
      json_object('v', operational_intensity),
      json_object('v', matrix_share),
      json_object('v', bound_by),
      json_object('v', eager)
    )), iif(matrix_share IS NULL, '$.c[17]', '$.nothing')) AS json
  FROM xprof__framework_op_tables
),
tables AS (
  SELECT
    run,
    json_group_array(json(json)) FILTER (WHERE with_idle) AS rows_with_idle,
    json_group_array(json(json)) FILTER (WHERE NOT with_idle) AS rows_without,
    max(is_gradient) AS is_training
  FROM ops
  GROUP BY run
),
parts AS (
  SELECT
    run,
    (SELECT json_group_array(json_object('id', id, 'label', label, 'type', type)) FROM columns
     WHERE platform = 'GPU' OR id <> 'gpu_tensorcore_utilization') AS cols,
    json_object(
      'architecture_type', 'Unknown', 'task_type', iif(is_training, 'Training', 'Inference')
    ) AS p,
    coalesce(rows_with_idle, '[]') AS rows_with_idle,
    coalesce(rows_without, '[]') AS rows_without
  FROM xprof__hardware
  LEFT JOIN tables USING (run)
)
SELECT run, json_array(
  json_object('cols', json(cols), 'p', json(p), 'rows', json(rows_with_idle)),
  json_object('cols', json(cols), 'p', json(p), 'rows', json(rows_without))
)
FROM parts;

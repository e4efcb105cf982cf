-- XProf's kernel_stats as JSON: one row per run.
--
-- Example:
--   SELECT length(json) FROM xprof_kernel_stats_json;
CREATE TEMP VIEW xprof_kernel_stats_json(
  -- The run's name.
  run,
  -- The document.
  json
) AS
WITH columns(id, label, type) AS (
  VALUES
    ('rank', 'Rank', 'number'),
    ('kernel_name', 'Kernel Name', 'string'),
    ('registers_per_thread', 'Registers per thread', 'number'),
    ('shmem_bytes', 'Shared Mem bytes', 'number'),
    ('block_dim', 'Block dim', 'string'),
    ('grid_dim', 'Grid dim', 'string'),
    ('occupancy_pct', 'Theoretical Occupancy %', 'number'),
    ('is_op_tensor_core_eligible', 'Op is TensorCore eligible', 'boolean'),
    ('is_kernel_using_tensor_core', 'Kernel uses TensorCore', 'boolean'),
    ('op_name', 'Op Name', 'string'),
    ('occurrences', 'Occurrences', 'number'),
    ('total_duration_us', 'Total Duration (μs)', 'number'),
    ('avg_duration_us', 'Avg Duration (μs)', 'number'),
    ('min_duration_us', 'Min Duration (μs)', 'number'),
    ('max_duration_us', 'Max Duration (μs)', 'number')
),
tables AS (
  SELECT run, json_group_array(json_object('c', json_array(
    json_object('v', 1.0 * rank),
    json_object('v', kernel_name),
    json_object('v', 1.0 * registers_per_thread),
    json_object('v', 1.0 * shmem_bytes),
    json_object('v', block_dim),
    json_object('v', grid_dim),
    json_object('v', occupancy_pct),
    json_object('v', json(iif(is_op_tensor_core_eligible, 'true', 'false'))),
    json_object('v', json(iif(is_kernel_using_tensor_core, 'true', 'false'))),
    json_object('v', op_name),
    json_object('v', 1.0 * occurrences),
    json_object('v', total_duration_us),
    json_object('v', avg_duration_us),
    json_object('v', min_duration_us),
    json_object('v', max_duration_us)
  ))) AS rows
  FROM xprof_kernel_stats
  GROUP BY run
)
SELECT run, json_object(
  'cols', json((SELECT json_group_array(json_object('id', id, 'label', label, 'type', type)) FROM columns)),
  'rows', json(coalesce(rows, '[]'))
)
FROM xprof_runs
LEFT JOIN tables USING (run);

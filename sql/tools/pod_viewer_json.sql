-- XProf's pod_viewer as JSON: one row per run.
--
-- Example:
--   SELECT json_array_length(json, '$.podStatsSequence.podStatsMap') FROM xprof_pod_viewer_json;
CREATE TEMP VIEW xprof_pod_viewer_json(
  -- The run.
  run,
  -- The document.
  json
) AS
WITH cores AS (
  SELECT * FROM xprof_pod_viewer
  -- A step is listed even if none of its cores is.
  UNION ALL
  SELECT
    run, step, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL
  FROM xprof__shared_steps WHERE trimmed = 0
),
steps AS (
  SELECT
    run,
    json_object(
      'stepNum', step_num,
      'podStatsPerCore', json_group_object(CAST(core_id AS TEXT), json_object(
        'hostName', host_name,
        'chipId', 0,
        'nodeId', 0,
        'stepNum', step_num,
        'totalDurationUs', total_duration_us,
        'bottleneck', bottleneck,
        'stepBreakdownUs', json_object(
          '1', device_compute_us,
          '2', device_to_device_us,
          '3', device_collectives_us,
          '4', host_compute_us,
          '5', kernel_launch_us,
          '6', input_us,
          '7', output_us,
          '8', compilation_us,
          '9', all_others_us
        )
      )) FILTER (WHERE core_id IS NOT NULL),
      'channelDb', json_array(),
      'coreIdToReplicaIdMap', json_object(),
      'allReduceOpDb', json_array()
    ) AS json
  FROM cores
  GROUP BY run, step_num
  ORDER BY run, step_num
),
-- Every run has a row, so that this can lead the join, which then copies no list.
step_lists AS (
  SELECT run, group_concat(json) AS json
  FROM (SELECT run, json FROM steps UNION ALL SELECT run, NULL FROM xprof_runs)
  GROUP BY run
)
SELECT
  run,
  '{"podStatsSequence":{"podStatsMap":[' || coalesce(step_lists.json, '') || (
    ']},"diagnostics":' || json_object(
      'info', json_array(),
      'warnings', iif(message IS NULL, json_array(), json_array(message)),
      'errors', json_array()
    )
    || ',"stepBreakdownEvents":' || json('[
      {"id": 1, "name": "Device compute"},
      {"id": 2, "name": "Device to device"},
      {"id": 3, "name": "Device collective communication"},
      {"id": 4, "name": "Host compute"},
      {"id": 5, "name": "Kernel launch"},
      {"id": 6, "name": "Input"},
      {"id": 7, "name": "Output"},
      {"id": 8, "name": "Compilation"},
      {"id": 9, "name": "All others"}
    ]')
    || ',"deviceType":' || json_quote(device_type) || '}'
  )
FROM step_lists
CROSS JOIN xprof__hardware USING (run)
LEFT JOIN (SELECT run, message FROM xprof__step_warnings WHERE trimmed = 0) USING (run);

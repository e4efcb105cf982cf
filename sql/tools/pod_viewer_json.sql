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
  SELECT *, 0 AS is_first FROM xprof_pod_viewer
  -- A step is listed even if none of its cores is.
  UNION ALL
  SELECT
    run, step, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL,
    nth = 1
  FROM (
    SELECT run, step, row_number() OVER (PARTITION BY run ORDER BY step) AS nth
    FROM xprof__shared_steps WHERE trimmed = 0
  )
),
steps AS (
  SELECT
    run,
    iif(max(is_first), '', ',') || json_object(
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
pieces(run, json) AS (
  SELECT run, '{"podStatsSequence":{"podStatsMap":[' FROM xprof__hardware
  UNION ALL
  SELECT run, json FROM steps
  UNION ALL
  SELECT
    run,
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
  FROM xprof__hardware
  LEFT JOIN (SELECT run, message FROM xprof__step_warnings WHERE trimmed = 0) USING (run)
)
SELECT run, group_concat(json, '') FROM pieces GROUP BY run;

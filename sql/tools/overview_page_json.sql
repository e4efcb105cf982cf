-- The columns and rows of the Overview's first table: one row per run.
CREATE TEMP VIEW xprof__overview_analysis_json(run, cols, rows) AS
WITH cells AS (
  SELECT
    run,
    tcEligibility IS NOT NULL AS gpu,
    json_array(
      json_object('v', selfTimePercent),
      json_object('v', cumulativeTimePercent),
      json_object('v', category),
      json_object('v', operation),
      json_object('v', flopRate),
      json_object('v', json(iif(tcEligibility, 'true', 'false'))),
      json_object('v', json(iif(tcUtilization, 'true', 'false')))
    ) AS json
  FROM xprof_overview_page
  WHERE rank <= 10
),
top_ops AS (
  SELECT
    run,
    json_group_array(json_object('c', json(iif(gpu, json, json_remove(json, '$[6]', '$[5]')))))
      AS json
  FROM cells
  GROUP BY run
),
gpu_columns(json) AS (
  VALUES ('[
    {"id": "selfTimePercent", "label": "Time (%)", "type": "number"},
    {"id": "cumulativeTimePercent", "label": "Cumulative time (%)", "type": "number"},
    {"id": "category", "label": "Category", "type": "string"},
    {"id": "operation", "label": "Operation", "type": "string"},
    {"id": "flopRate", "label": "GFLOPs/Sec", "type": "number"},
    {"id": "tcEligibility", "label": "TensorCore eligibility", "type": "boolean"},
    {"id": "tcUtilization", "label": "Op is using TensorCore", "type": "boolean"}
  ]')
)
SELECT
  run,
  iif(platform = 'GPU', gpu_columns.json, json_set(
    json_remove(gpu_columns.json, '$[6]', '$[5]'),
    '$[4].label', 'Bf16 Normalized Flop Rate(GFLOPs/Sec)'
  )),
  coalesce(top_ops.json, '[]')
FROM xprof__hardware
CROSS JOIN gpu_columns
LEFT JOIN top_ops USING (run);

-- The properties of the Overview's first and third tables: one row per run.
CREATE TEMP VIEW xprof__overview_summary_json(run, analysis, environment, is_training, half_percent)
AS
WITH shares AS (
  SELECT
    *,
    json_patch(
      json_object(
        'host_tf_op_percent', coalesce(host_tf_op_percent, 0),
        'device_tf_op_percent', coalesce(device_tf_op_percent, 0),
        'host_op_time_eager_percent', coalesce(host_op_time_eager_percent, 0),
        'device_op_time_eager_percent', coalesce(device_op_time_eager_percent, 0),
        'mxu_utilization_percent', coalesce(mxu_utilization_percent, 0),
        'hbm_utilization_percent', coalesce(hbm_utilization_percent, 0)
      ),
      CASE platform WHEN 'GPU' THEN json_object(
        'device_compute_16bit_percent', coalesce(device_compute_16bit_percent, 0),
        'device_compute_32bit_percent', coalesce(device_compute_32bit_percent, 0)
      ) ELSE json_object(
        'device_idle_time_percent', coalesce(device_idle_time_percent, 100 * (platform = 'TPU')),
        'host_idle_time_percent', coalesce(host_idle_time_percent, 100 * (platform = 'TPU')),
        'device_duty_cycle_percent', coalesce(device_duty_cycle_percent, 0),
        'device_duty_cycle_high_confidence_percent',
        coalesce(device_duty_cycle_high_confidence_percent, 0),
        'flop_rate_utilization_relative_to_roofline', 0,
        'memory_bw_utilization_relative_to_hw_limit', 0
      ) END
    ) AS percents
  FROM xprof__overview_figures
)
SELECT
  run,
  json_patch(
    (
      -- SQLite rounds an exact half up, where C rounds it to the even digit.
      SELECT json_group_object(key, iif(value < 0, 'unknown', printf(
        '%.1f%%', value - 1e-9 * (value * 4 = CAST(value * 4 AS INTEGER) AND value * 4 % 4 = 1)
      )))
      FROM json_each(percents)
    ),
    -- A NULL leaves its property out.
    json_object(
      'hardware_utilization_unavailable', iif(mxu_utilization_percent IS NULL, 'true', 'false'),
      'host_trace_level', '0',
      'idle_time_high_confidence_ps',
      iif(idle_time_high_confidence_ps > 0, printf('%g', idle_time_high_confidence_ps), NULL),
      'remark_color', '',
      'remark_text', ''
    )
  ),
  json_object(
    'device_core_count', CAST(device_core_count AS TEXT),
    'device_type', device_type,
    'host_count', CAST(host_count AS TEXT),
    'is_training', iif(is_training, 'true', 'false'),
    'task_count', printf('%d (num tasks per host = %d)', task_count, task_count / host_count)
  ),
  is_training,
  device_compute_16bit_percent
FROM shares;

-- The rows of the Overview's diagnostics, warnings first: one row per run that has any.
CREATE TEMP VIEW xprof__overview_diagnostics_json(run, json) AS
SELECT
  run,
  json_group_array(json_object('c', json_array(json_object('v', level), json_object('v', message))))
FROM (
  SELECT run, upper(severity) AS level, iif(severity = 'error', 2, 0) AS place, message
  FROM xprof_diagnostics
  WHERE code IN ('recorder_warning', 'recorder_error')
  UNION ALL
  SELECT run, 'WARNING', 1, message FROM xprof__step_warnings WHERE trimmed = 1
  ORDER BY run, place, message
)
GROUP BY run;

-- XProf's overview_page as JSON: one row per run.
--
-- Example:
--   SELECT json_extract(json, '$[2].p.device_type') FROM xprof_overview_page_json;
CREATE TEMP VIEW xprof_overview_page_json(
  -- The run.
  run,
  -- Seven elements: top ops and summary, steps, environment, advice, inference latency, an empty
  -- object, and diagnostics.
  json
) AS
WITH tips AS (
  SELECT
    run,
    json_group_array(json_object('c', json_array(
      json_object('v', tip_type), json_object('v', link), json_object('v', description)
    ))) AS json
  FROM xprof_overview_page_advice
  GROUP BY run
),
latencies AS (
  SELECT
    run,
    json_group_array(json_object('c', json_array(
      json_object('v', percentile),
      json_object('v', hostTimeMs),
      json_object('v', deviceTimeMs),
      json_object('v', communicationTimeMs),
      json_object('v', totalTimeMs)
    ))) AS json
  FROM xprof_inference_profile_latency
  GROUP BY run
)
SELECT
  run,
  json_array(
    json_object(
      'cols', json(analysis.cols),
      'p', json_patch(summary.analysis, steps.means),
      'rows', json(analysis.rows)
    ),
    json(steps.json),
    json_object(
      'cols', json('[
        {"id": "host_id", "label": "host_id", "type": "string"},
        {"id": "command_line", "label": "command_line", "type": "string"},
        {"id": "start_time", "label": "start_time", "type": "string"},
        {"id": "bns_address", "label": "bns_address", "type": "string"}
      ]'),
      'p', json(summary.environment),
      'rows', json_array()
    ),
    json_object(
      'cols', json('[
        {"id": "tip_type", "label": "tip_type", "type": "string"},
        {"id": "link", "label": "link", "type": "string"},
        {"id": "description", "label": "description", "type": "string"}
      ]'),
      'p', json_object(
        'all_other_bottleneck', iif(blank, '', all_other_bottleneck),
        'all_other_statement', all_other_statement,
        'bottleneck', iif(blank, '', bottleneck),
        'device_collectives_bottleneck', iif(blank, '', device_collectives_bottleneck),
        'device_collectives_statement', device_collectives_statement,
        'kernel_launch_bottleneck', iif(blank, '', 'no'),
        'kernel_launch_statement', '',
        'non_bottleneck_tip_types',
        CASE iif(blank, '', bottleneck)
          WHEN 'host' THEN 'device'
          WHEN 'device' THEN 'host'
          ELSE ''
        END,
        'precision_statement', iif(
          half_percent < 10,
          printf(
            '%.1f%% of the kernel time is 16-bit by name. gemm_stats has the real types.',
            half_percent
          ),
          ''
        ),
        'statement', iif(blank, '', input_conclusion)
      ),
      'rows', json(tips.json)
    ),
    json_object(
      'cols', json('[
        {"id": "percentile", "label": "percentile", "type": "string"},
        {"id": "hostTimeMs", "label": "Host time (in ms)", "type": "number"},
        {"id": "deviceTimeMs", "label": "Device time (in ms)", "type": "number"},
        {"id": "communicationTimeMs", "label": "Host-device communication time (in ms)",
         "type": "number"},
        {"id": "totalTimeMs", "label": "Total latency (in ms)", "type": "number"}
      ]'),
      'rows', json(iif(is_training, '[]', coalesce(latencies.json, '[]')))
    ),
    json_object(),
    json_object(
      'cols', json('[
        {"id": "severity", "label": "Severity", "type": "string"},
        {"id": "message", "label": "Message", "type": "string"}
      ]'),
      'rows', json(coalesce(diagnostics.json, '[]'))
    )
  )
FROM xprof__overview_analysis_json AS analysis
JOIN xprof__overview_summary_json AS summary USING (run)
JOIN (
  -- XProf fails to read a TPU's steps for the table of advice, and leaves its verdicts blank.
  SELECT *, input_percent IS NOT NULL AND all_other_percent IS NULL AS blank
  FROM xprof__step_table_json
) AS steps USING (run)
JOIN tips USING (run)
LEFT JOIN latencies USING (run)
LEFT JOIN xprof__overview_diagnostics_json AS diagnostics USING (run);
